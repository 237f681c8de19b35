"""Writes a model's card as the files of a site that needs no server and fetches nothing."""

import io
import json
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from html import escape
from importlib import resources
from string import Template

from engine.charts.render import render
from engine.core.chart import Chart


@dataclass(frozen=True)
class Control:
    column: str
    choices: tuple[str, ...]
    start: int
    ordered: bool


@dataclass(frozen=True)
class Explorer:
    controls: tuple[Control, ...]
    fixed: Mapping[str, str]
    """The value of each column that has no control."""
    results: list[str]
    """For every combination of choices, with the last control changing fastest."""


@dataclass(frozen=True)
class Card:
    title: str
    summary: str
    warning: str
    facts: Mapping[str, str]
    limits: tuple[str, ...]
    charts: tuple[Chart, ...]
    explorer: Explorer


def _each(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)


def _terms(terms: Mapping[str, str]) -> str:
    return "".join(_each("dt", [term]) + _each("dd", [meaning]) for term, meaning in terms.items())


def _control(control: Control) -> str:
    if control.ordered:
        field = f'<input type="range" min="0" max="{len(control.choices) - 1}" value="{control.start}"><b></b>'
    else:
        options = (
            f'<option value="{place}"{" selected" * (place == control.start)}>{escape(choice)}</option>'
            for place, choice in enumerate(control.choices)
        )
        field = f"<select>{''.join(options)}</select>"
    return f"<label>{_each('span', [control.column])}{field}</label>"


def files_of(card: Card) -> dict[str, bytes]:
    """Each file's name and content. The same card gives the same bytes."""
    folder, explorer = resources.files(__package__), card.explorer
    files = {name: (folder / name).read_bytes() for name in ("explorer.js", "style.css")}
    images = []
    for number, chart in enumerate(card.charts, 1):
        render(replace(chart, format="png"), image := io.BytesIO())
        files[f"chart-{number}.png"] = image.getvalue()
        images.append(f'<img src="chart-{number}.png" alt="{escape(chart.title)}">')
    texts = {text: place for place, text in enumerate(dict.fromkeys(explorer.results))}
    data = {
        "choices": [control.choices for control in explorer.controls],
        "texts": list(texts),
        "results": [texts[text] for text in explorer.results],
    }
    page = Template((folder / "index.html").read_text("utf-8")).substitute(
        title=escape(card.title),
        summary=escape(card.summary),
        warning=escape(card.warning),
        facts=_terms(card.facts),
        limits=_each("li", card.limits),
        charts="\n".join(images),
        controls="\n".join(map(_control, explorer.controls)),
        fixed=_terms(explorer.fixed),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    )
    return {"index.html": page.encode(), **files}


def zipped(files: Mapping[str, bytes]) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as opened:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            opened.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return archive.getvalue()
