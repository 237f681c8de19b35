"""A run's provenance as W3C PROV-JSON. A service appears by its name and registration, never by its address."""

import json
from typing import Any

from engine.runtime.provenance.graph import Node, graph_of
from engine.runtime.provenance.record import Record
from engine.runtime.store.models import Dataset

NAMESPACE = "urn:dawbot:"


def prov_json(record: Record) -> dict[str, Any]:
    from prov.model import PROV, ProvDocument

    document, job, run = ProvDocument(), record.job, record.run
    document.add_namespace("daw", NAMESPACE)

    def attributes(**given: object) -> dict[str, Any]:
        return {f"daw:{name}": value for name, value in given.items() if value not in (None, "")}

    def version(dataset: Dataset) -> Any:
        facts = attributes(
            sha256=dataset.content_hash,
            sourceSha256=dataset.source_hash,
            corrections=dataset.corrections,
            changes=dataset.changes,
        )
        entity = document.entity(f"daw:dataset-{dataset.id}", {"prov:label": dataset.name, **facts})
        if dataset.parent_id:
            entity.wasDerivedFrom(version(record.store.get(Dataset, dataset.parent_id)))
        return entity

    whole = document.activity(
        f"daw:run-{run.id}",
        job.created,
        run.created,
        attributes(question=job.question, parser=job.parser or None, seed=run.seed, rerunOf=job.rerun_of),
    )
    pipeline = document.entity(
        f"daw:pipeline-{run.id}", {"prov:type": PROV["Plan"], **attributes(asked=job.asked, sentence=run.daw)}
    )
    versions = attributes(**{f"version-{name}": each for name, each in run.versions.items()})
    whole.wasAssociatedWith(
        document.agent(f"daw:software-{run.id}", {"prov:type": PROV["SoftwareAgent"], **versions}), pipeline
    )
    whole.wasAssociatedWith(
        document.agent(f"daw:asker-{run.id}", {"prov:type": PROV["Person"], "prov:label": job.user})
    )

    made: dict[str, Any] = {}

    def link_inputs(node: Node) -> None:
        for each in node.inputs:
            if made[each].get_type() == PROV["Activity"]:
                made[node.id].wasInformedBy(made[each])
            else:
                made[node.id].used(made[each])

    for node in graph_of(record).nodes:
        name, labelled = f"daw:{run.id}-{node.id}", {"prov:label": node.label}
        if node.kind == "dataset":
            made[node.id] = version(record.store.get(Dataset, node.dataset or ""))
            for each in node.inputs:
                made[node.id].wasGeneratedBy(made[each])
        elif node.kind == "change":
            made[node.id] = document.activity(name, other_attributes=labelled)
            link_inputs(node)
        elif node.kind != "step":
            made[node.id] = document.entity(name, labelled)
            for each in node.inputs:
                made[node.id].wasGeneratedBy(made[each])
        else:
            ran = record.steps[int(node.id.removeprefix("step"))]
            costs = attributes(
                seconds=ran.seconds,
                cpuSeconds=ran.cpu_seconds,
                memoryBytes=ran.memory_bytes,
                estimatedJoules=ran.joules,
                calls=ran.calls,
                reused=ran.reused,
            )
            made[node.id] = activity = document.activity(name, other_attributes=labelled | costs)
            document.wasStartedBy(activity, starter=whole)
            link_inputs(node)
            for service, registration in ran.services.items():
                activity.wasAssociatedWith(
                    document.agent(
                        f"daw:service-{registration}", {"prov:type": PROV["SoftwareAgent"], "prov:label": service}
                    )
                )
    return json.loads(document.unified().serialize(format="json"))
