"""The corpus of whole sentences. `python -m daw_corpus.conversations` checks all of it, which takes minutes."""

import gzip
import re
from pathlib import Path

import pytest

from daw_corpus import conversations
from daw_corpus.conversations import FILES, lines_of

MOST_CHECKED = 600


@pytest.fixture
def example(tmp_path):
    text = re.search(r"```\n(.*?)```", Path(conversations.__file__).with_name("README.md").read_text(), re.DOTALL)[1]
    (path := tmp_path / "example.txt").write_text(f"# The example.\n{text}")
    return path


def test_the_format_gives_tables_follow_ups_and_faults(example):
    first, second, third, *_ = lines = list(lines_of(example))
    assert [line.fault() for line in lines] == [None] * 5
    assert (first.before, second.before, third.before) == (None, first, None)
    assert first.scene.schema.grain.entities[0].noun == "order"
    example.write_text(example.read_text().replace('"South"', '"East"'))
    assert "East" in list(lines_of(example))[1].fault()


def test_a_spread_of_its_sentences_can_run(example):
    lines = [line for path in [example, *FILES] for line in lines_of(path)]
    assert not [(line.question, fault) for line in lines[:: len(lines) // MOST_CHECKED + 1] if (fault := line.fault())]


def test_it_shares_no_table_with_a_set_that_measures_understanding(example):
    tables = list((Path(__file__).parents[1] / "understanding").glob("*/*/tables/*.gz"))
    headers = {frozenset(gzip.decompress(path.read_bytes()).decode().splitlines()[0].split(",")) for path in tables}
    schemas = {frozenset(line.scene.schema.names()) for path in [example, *FILES] for line in lines_of(path)}
    assert headers and not headers & schemas
