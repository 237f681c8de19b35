"""The event that a yes/no column records, as a noun: "died" is a death."""

from engine.core.names import words_of

FROM_VERB = {
    "accepted": "acceptance",
    "admitted": "admission",
    "approved": "approval",
    "arrested": "arrest",
    "bought": "purchase",
    "canceled": "cancellation",
    "cancelled": "cancellation",
    "churned": "churn",
    "clicked": "click",
    "completed": "completion",
    "converted": "conversion",
    "dead": "death",
    "defaulted": "default",
    "delayed": "delay",
    "delinquent": "delinquency",
    "died": "death",
    "escalated": "escalation",
    "failed": "failure",
    "fraudulent": "fraud",
    "left": "departure",
    "purchased": "purchase",
    "readmitted": "readmission",
    "refunded": "refund",
    "relapsed": "relapse",
    "renewed": "renewal",
    "responded": "response",
    "returned": "return",
    "subscribed": "subscription",
    "survived": "survival",
    "upgraded": "upgrade",
}
NOUNS = {*FROM_VERB.values(), "attrition", "cancer", "diabetes", "disease", "recurrence", "spam", "stroke", "success"}
FILLERS = {"is", "was", "has", "had", "flag"}
VAGUE = {"class", "event", "label", "outcome", "result", "status", "target"}


def event_noun(column: str) -> str | None:
    """None where the name is not known to make one."""
    words = [word for word in words_of(column) if word not in FILLERS]
    if len(words) == 1 and words[0] in FROM_VERB:
        return FROM_VERB[words[0]]
    return " ".join(words) if words and words[-1] in NOUNS and words[0] not in ("no", "not", "non") else None


def is_vague(column: str) -> bool:
    """Whether the name says nothing of what a yes means."""
    return len(column) < 3 or column.lower() in VAGUE
