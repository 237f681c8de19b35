"""A run's graph as a picture."""

import io
import textwrap

import pandas as pd

from engine.charts.render import render
from engine.core.chart import Chart
from engine.core.wording import sentence
from engine.runtime.provenance.graph import Node, graph_of
from engine.runtime.provenance.record import record_of
from engine.runtime.store.database import Store
from engine.runtime.store.files import key_of

ROLES = {"dataset": "input", "setting": "input", "change": "step", "step": "step", "output": "output"}


def draw_graph(store: Store, run_id: str, since: str | None) -> str:
    """The key of the picture."""
    record = record_of(store, run_id)
    rows = [
        (_text(each), each.place, _role(each), each.state)
        for each in graph_of(record, record_of(store, since) if since else None).nodes
    ]
    title = "What changed, and what depends on it" if since else "How this answer was reached"
    subtitle = f"Run {run_id}" + (f", against run {since}" if since else "")
    data = pd.DataFrame(rows, columns=["Words", "Step", "Role", "State"])
    render(Chart("graph", title, data, "Words", "Step", "Role", "State", subtitle=subtitle), picture := io.BytesIO())
    key = key_of(
        record.job.conversation_id, "runs", run_id, f"changes-since-{since}.png" if since else "provenance.png"
    )
    store.files.write(picture.getvalue(), key)
    return key


def _role(node: Node) -> str:
    """A table that changes have made is drawn as their result."""
    return "output" if node.kind == "dataset" and node.inputs else ROLES[node.kind]


def _text(node: Node) -> str:
    if node.words:
        return sentence(node.words).removesuffix(".")
    return textwrap.shorten(node.label, 68, placeholder="…") if node.kind == "output" else node.label
