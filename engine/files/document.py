"""Lays findings out as a Word document. Text goes in only as plain runs, so none of it can become a field or a link."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from engine.core.report import Grid

if TYPE_CHECKING:
    from docx.document import Document

NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
FIGURE = re.compile(r"[-+−]?\D?[\d,.]+%?|")
CHART_WIDTH, CHART_HEIGHT = 5.4, 6.5
"""The most that a chart may take, in inches."""
MOST_SUMMED_UP = 12


@dataclass(frozen=True)
class Section:
    question: str
    headline: str
    notes: Sequence[str]
    charts: Sequence[tuple[str, bytes]]
    """Each one's title and PNG."""
    grids: Sequence[Grid]
    methods: str


def write_document(title: str, about: str, sections: Sequence[Section], path: Path) -> None:
    import docx

    document = docx.Document()
    document.styles["Normal"].font.name = "Calibri"
    properties = document.core_properties
    properties.author, properties.last_modified_by, properties.comments = "dawbot", "dawbot", ""
    properties.title, properties.created = _clean(title)[:255], datetime.now(UTC)
    properties.modified = properties.created
    document.add_heading(_clean(title), 0)
    document.add_paragraph(_clean(about))
    if 1 < len(sections) <= MOST_SUMMED_UP:
        document.add_heading("Summary", 1)
        for section in sections:
            document.add_paragraph(_clean(section.headline), "List Bullet")
    document.add_heading("Findings", 1)
    for number, section in enumerate(sections, 1):
        _add_finding(document, number, section)
    document.add_heading("Methods", 1)
    for number, section in enumerate(sections, 1):
        paragraph = document.add_paragraph()
        paragraph.add_run(f"Finding {number}. ").bold = True
        paragraph.add_run(_clean(section.methods))
    document.save(str(path))


def _clean(text: str) -> str:
    return NOT_IN_XML.sub(" ", text)


def _add_finding(document: "Document", number: int, section: Section) -> None:
    from docx.shared import Inches
    from PIL import Image

    document.add_heading(_clean(f"{number}. {section.question}"), 2)
    document.add_paragraph().add_run(_clean(section.headline)).bold = True
    for note in section.notes:
        document.add_paragraph(_clean(note), "List Bullet")
    for title, png in section.charts:
        across, down = Image.open(io.BytesIO(png)).size
        picture = document.add_picture(io.BytesIO(png), width=Inches(min(CHART_WIDTH, CHART_HEIGHT * across / down)))
        picture._inline.docPr.set("descr", _clean(title))  # python-docx has no call for alternative text.
    for grid in section.grids:
        _add_table(document, grid)


def _add_table(document: "Document", grid: Grid) -> None:
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.shared import Pt

    caption = grid.title.replace("the file has all", "the workbook has all")
    document.add_paragraph(_clean(caption), "Caption").paragraph_format.keep_with_next = True
    table = document.add_table(0, len(grid.header), "Light List Accent 1")
    of_figures = [all(FIGURE.fullmatch(row[place]) for row in grid.rows) for place in range(len(grid.header))]
    for row in (grid.header, *grid.rows):
        for cell, text, right in zip(table.add_row().cells, row, of_figures, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph.add_run(_clean(text)).font.size = Pt(9)
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if right else WD_ALIGN_PARAGRAPH.LEFT
    document.add_paragraph()
