"""Labels in other scripts. Those marked `fonts` need Debian's fonts-noto-core and fonts-noto-cjk."""

import io
import warnings

import pandas as pd
import pytest
from matplotlib.text import Text

from engine.charts import fonts, text
from engine.charts.render import figure_of, render
from engine.charts.theme import themed
from engine.core.answer import Answer
from engine.core.chart import Chart
from engine.runtime.jobs.publish import publish

WORDS = ["北京销售额", "とうきょう", "서울특별시", "दिल्ली की बिक्री", "กรุงเทพมหานครที่"]


def chart_of(word, kind="bar", **options):
    return Chart(kind, word, pd.DataFrame({word: [word, "other"], "n": [2, 1]}), word, "n", **options)


@pytest.mark.fonts
@pytest.mark.parametrize("word", WORDS)
def test_every_letter_is_drawn_and_takes_the_room_that_was_measured(word):
    with themed(), warnings.catch_warnings():
        warnings.simplefilter("error")
        figure = figure_of(chart_of(word))
        assert not fonts.fit_fonts(figure)
        figure.savefig(io.BytesIO(), format="png")
        labels = [each for each in figure.findobj(Text) if each.get_visible() and each.get_text() == word]
        assert len(labels) > 1
        for label in labels:
            drawn = max(label.get_window_extent().size) * 72 / figure.dpi
            assert 0.99 * drawn <= text.width(word, label.get_size(), label.get_weight() == "bold") <= 1.6 * drawn
    assert not render(chart_of(word, format="pdf"), io.BytesIO())


@pytest.mark.parametrize("room", range(30, 120, 7))
def test_no_line_starts_with_a_vowel_sign(room):
    with themed():
        wrapped = text.wrap("ที่นี่มีน้ำดื่มที่ดีที่สุดที่นี่มีน้ำดื่มที่ดีที่สุด", room, lines=2)
    assert not any(fonts.is_attached(part[0]) for part in wrapped.replace("…", "\n").split("\n") if part)


def test_the_reply_says_which_letters_no_font_has(tmp_path):
    def notes(word, **options):
        return publish(Answer(headline="Sales", charts=(chart_of(word, **options),)), tmp_path).notes

    unassigned = "\U0003fff0"
    [note] = notes(f"shop {unassigned}")
    assert unassigned in note and "fonts-noto" in note
    assert notes("Café Ωμέγα Москва") == notes(unassigned, format="svg") == ()
