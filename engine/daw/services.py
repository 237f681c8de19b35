"""Naming a service. A sentence holds only the name: the address is the operator's alone."""

from dataclasses import dataclass

from engine.core.errors import UserError, unknown
from engine.core.wording import counted, listing
from engine.daw.registry import family, operation
from engine.daw.work import Scene, Work
from engine.services.description import Service, ServiceKind

KINDS = {
    "data": "a data service",
    "model": "an outside model",
    "xai": "an explaining service",
    "evaluation": "an evaluating service",
}

family("setting", parent="scope")


@dataclass(frozen=True)
class Remote:
    service: Service


def service_named(scene: Scene, name: str, kind: ServiceKind) -> Service:
    known = {key: each for key, each in scene.services().items() if each.kind == kind}
    if not known:
        raise UserError(f"I can't use {KINDS[kind]}, as none is registered. Only whoever runs me can register one.")
    if name not in known:
        raise unknown(KINDS[kind], name, known)
    return known[name]


def _check(scene: Scene, name: str) -> Scene:
    service = service_named(scene, name, "model")
    if scene.schema.pictures == bool(service.columns):
        takes = "rows of a table, not pictures" if service.columns else "pictures, not rows of a table"
        raise UserError(f"{name} takes {takes}.")
    if absent := [column for column in service.columns if column not in scene.schema]:
        raise UserError(
            f"{name} needs {listing(absent, most=20)}, which this table lacks. Add or rename that and try again."
        )
    return scene.put(Remote(service))


@operation(
    parent="setting",
    description="use the outside model {name}",
    explanation="Takes its predictions from a model that lives elsewhere, which whoever runs me has registered. I see "
    "only what goes in and what comes out. Calls send data out and may cost money, so I say how many there "
    "will be, and never make the same one twice in a thread.",
    illustration="Find out what the vendor's credit model pays attention to, without its code.",
    example='remoteModel("churn-api") remoteImportance',
    check=_check,
)
def remote_model(work: Work, name: str) -> Work:
    return work.put(Remote(work.outside.services[name]))


def with_calls_told(work: Work) -> Work:
    """Says what the run has cost so far, in place of what was said before."""
    opening = "I made "
    calls = [f"{counted(count, 'call')} to {name}" for name, count in work.outside.calls.items()]
    stored = " Stored results served for the rest." if work.outside.reused else ""
    work = work.tell(remarks=tuple(each for each in work.answer.remarks if not each.startswith(opening)))
    return work.remark(f"{opening}{listing(calls)}.{stored}" if calls else "")
