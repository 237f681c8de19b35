"""A regression in words, with its table and its forest plot."""

import pandas as pd

from engine.analyses.statistics.coefficients.model import Model
from engine.analyses.statistics.coefficients.terms import effects_within
from engine.analyses.statistics.comparison.outcome import Outcome
from engine.analyses.statistics.effects import (
    Effect,
    clear_among,
    digits,
    distinct,
    effects_frame,
    for_reading,
    forest,
    ratio_in_words,
)
from engine.analyses.statistics.telling import event_noun, on_cause
from engine.analyses.statistics.variables import is_grouped
from engine.core.answer import Listing
from engine.core.chart import Axis
from engine.core.errors import UserError
from engine.core.estimates import ALPHA, Estimate, rounded
from engine.core.wording import counted, listing, p_value, sentence
from engine.daw.work import Work

MOST_TOLD = 3
EVENTS_A_TERM = 10


def tell_model(work: Work, model: Model, outcome: Outcome, variables: list[pd.Series], *, named: bool) -> Work:
    """Leads with the first column, if the columns were `named`, and otherwise with the clearest."""
    terms = dict(zip(model.layout.terms, model.runaway[1:], strict=True))
    finite = [term for term, runaway in terms.items() if not runaway]
    unbounded = listing(term.words for term, runaway in terms.items() if runaway)
    if not finite:
        raise UserError(f"The effect of {unbounded} has no finite estimate. Compare the groups' shares instead.")
    effects = distinct([Effect(" × ".join(term.columns), term.words, model.estimate(term.weights)) for term in finite])
    crossed = [term.columns for term in finite if len(term.columns) > 1]
    clear = clear_among(effects)
    if crossed:
        pair = crossed[0]
        work, title = _lead_with_interaction(work, model, outcome, [each for each in variables if each.name in pair])
        lead = next(effect for effect in effects if effect.column == " × ".join(pair))
        told = {lead.column, *(name for pair in crossed for name in pair)}
        others = [effect for effect in clear if effect.column not in told]
    else:
        first = [effect for effect in effects if not named or effect.column == effects[0].column]
        lead = min(first, key=lambda effect: effect.estimate.p)
        held = list(dict.fromkeys(effect.column for effect in effects if effect.column != lead.column))
        work, title = _lead(work, model, outcome, lead, first, held)
        others = [effect for effect in clear if effect is not lead]

    if others:
        said = (f"{_size(model, outcome, each.estimate)} for {each.contrast}" for each in others[:MOST_TOLD])
        more = f"; the table has {len(others) - MOST_TOLD} more" if len(others) > MOST_TOLD else ""
        work = work.note(f"{_subject(model, outcome)} {'; '.join(said)}{more}.")
    if unbounded:
        work = work.note(f"No finite ratio exists for {unbounded}: the outcome is always the same there.")
    work = work.note(_few_events(model, outcome), model.about_clusters)
    key = next((each for each in variables if each.name == lead.column), None)
    if key is not None and (lead in clear or (named and lead.estimate.clear)):
        work = work.note(on_cause(key))
    return _shown(work, model, outcome, effects, lead, title)


def _subject(model: Model, outcome: Outcome) -> str:
    if model.family == "logistic":
        event = outcome.measure.partition("share where ")[2]
        return f"The odds that {event} are" if event else f"The odds of {event_noun(str(outcome.values.name))} are"
    return f"Average {outcome.values.name} is" if model.family == "linear" else f"The rate of {outcome.values.name} is"


def _size(model: Model, outcome: Outcome, estimate: Estimate) -> str:
    if model.family != "linear":
        return ratio_in_words(estimate.value)
    size = outcome.gap_in_full(abs(estimate.value)) if outcome.share else rounded(abs(estimate.value), outcome.unit)
    return f"{size} {'higher' if estimate.value > 0 else 'lower'}"


def _figures(model: Model, estimate: Estimate) -> str:
    return f"{model.measure} {digits(estimate.value)}, {estimate.interval(digits)}, {p_value(estimate.p)}"


def _lead(
    work: Work, model: Model, outcome: Outcome, lead: Effect, among: list[Effect], held: list[str]
) -> tuple[Work, str]:
    """The clearest of several comparisons is a finding only if it allows for their number."""
    subject = _subject(model, outcome)
    adjusted = f", with {listing(held, most=4)} held equal" if held else ""
    if lead in clear_among(among):
        title = f"{subject} {_size(model, outcome, lead.estimate)} for {lead.contrast}{work.scope}"
        return work.lead(f"{title}{adjusted} ({_figures(model, lead.estimate)})."), title
    columns = {effect.column for effect in among}
    what = "any of these columns" if len(columns) > 1 else lead.column
    title = f"There is no clear evidence that {outcome.values.name} goes with {what}{work.scope}"
    if len(among) == 1:
        return work.lead(f"{title}{adjusted} (for {lead.contrast}: {_figures(model, lead.estimate)})."), title
    work = work.lead(f"{title}{adjusted if len(columns) == 1 else ''}.")
    nearest = f"The nearest of {len(among)} comparisons is {lead.contrast} ({_figures(model, lead.estimate)})."
    return work.note(nearest), title


def _lead_with_interaction(work: Work, model: Model, outcome: Outcome, pair: list[pd.Series]) -> tuple[Work, str]:
    first, second = pair
    places = model.layout.places(str(first.name), str(second.name))
    p = model.coefficients.joint_p(places[~model.runaway[places]])
    # An effect is easiest to follow when it is told for each group of the other column.
    if is_grouped(first) and not is_grouped(second) and len(first.cat.categories) > 2:
        first, second = second, first
    depends = f"link between {first.name} and {outcome.values.name} depends on {second.name}{work.scope}"
    title = f"The {depends}" if p < ALPHA else f"There is no clear evidence that the {depends}"
    work = work.lead(f"{title} (interaction {p_value(p)}).").tell(metrics={"interaction_p": p})
    own = [term for term in model.layout.terms if term.columns == (first.name,)]
    for term in own[:2]:
        weights = effects_within(model.layout, term, second)
        within = {where: model.estimate(each) for where, each in weights.items() if not each[model.runaway].any()}
        if not within:
            continue
        said = (
            f"{_size(model, outcome, each)} {where} ({model.measure} {digits(each.value)}, {each.interval(digits)})"
            for where, each in within.items()
        )
        subject = _subject(model, outcome)
        work = work.note(f"For {term.parts[0]}, {subject[0].lower()}{subject[1:]} {listing(said, most=4)}.")
    return work, title


def _few_events(model: Model, outcome: Outcome) -> str:
    count, events = len(model.layout.terms), int(min(outcome.values.sum(), (1 - outcome.values).sum()))
    if model.family != "logistic" or events >= EVENTS_A_TERM * count:
        return ""
    return f"The rarer outcome occurs only {counted(events, 'time')} for {counted(count, 'ratio')}, so they are rough."


def _shown(work: Work, model: Model, outcome: Outcome, effects: list[Effect], lead: Effect, title: str) -> Work:
    linear, metrics = model.family == "linear", lead.estimate.metrics(model.measure.replace(" ", "_"))
    constant = [Effect("", "intercept", model.estimate(model.layout.intercept))] if linear else []
    frame = effects_frame([*effects, *constant], model.measure)
    if model.explained is not None:
        metrics["r_squared"] = model.explained
    axis = Axis(f"difference in {outcome.values.name}", outcome.unit) if linear else Axis(model.measure, log=True)
    fit = "" if model.explained is None else f"; R² is {model.explained:z.2f}"
    columns = listing(dict.fromkeys(effect.column for effect in effects), most=30)
    return (
        work.tell(
            value={effect.contrast: effect.estimate.value for effect in effects},
            metrics=metrics | work.answer.metrics,
            table=frame,
        )
        .remark(sentence(f"{model.method}, on {outcome.size}{fit}"))
        .used(f"{outcome.values.name} was related to {columns} by {model.method}, on {outcome.size}.")
        .show(forest(effects, title, outcome.size, axis))
        .show(Listing(f"{model.measure.capitalize()}s for {outcome.values.name}", for_reading(frame)))
    )
