"""The bar charts of this package's answers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.analyses.explanations import telling
from engine.analyses.explanations.whatif.aims import Aim
from engine.analyses.explanations.whatif.asking import bar_names
from engine.analyses.models.prediction.verdict import amount, class_name
from engine.analyses.models.problem import Problem
from engine.analyses.models.using.subject import Subject
from engine.core.chart import Axis, Chart
from engine.core.wording import counted, label, percent

GREY, BLUE = "#9a9a9a", "#0072b2"
MOST_CLASSES_DRAWN = 6

Bar = tuple[str, float, str]
"""Its name, its length and the words at its end."""


def _bars(title: str, subtitle: str, bars: Sequence[Bar], axis: Axis, colours: Sequence[str] = ()) -> Chart:
    return Chart(
        "bar",
        title,
        pd.DataFrame(bars, columns=["Name", "Figure", "Words"]),
        x="Name",
        y="Figure",
        colour="Name" if colours else None,
        text="Words",
        subtitle=subtitle,
        x_axis=Axis(""),
        y_axis=axis,
        colours=tuple(colours),
    )


def before_and_after(subject: Subject, title: str, whom: str, old: np.ndarray, new: np.ndarray, output: int) -> Chart:
    """Of the output in focus; of many classes, of those that move most."""
    problem = subject.model.problem
    many = len(problem.classes) > 2
    shown = np.lexsort((-old, -abs(new - old)))[:MOST_CLASSES_DRAWN].tolist() if many else [output]
    data = pd.DataFrame(
        {"Values": when, "Class": label(problem.classes[at]) if many else when, "Prediction": figures[at]}
        for at in shown
        for when, figures in (("As they are", old), ("With the change", new))
    )
    name = "chance" if many else telling.measure(problem, output)
    return Chart(
        "bar",
        title,
        data,
        x="Class" if many else "Values",
        y="Prediction",
        colour="Values",
        subtitle=f"The model's figures for {whom}",
        x_axis=Axis(problem.label if many else ""),
        y_axis=telling.axis(problem, "average " * (len(subject) > 1) + name),
        colours=(GREY, BLUE),
    )


def options(problem: Problem, title: str, whom: str, figures: Mapping[str, float], aim: Aim) -> Chart:
    """The row as it is, then each change to it."""
    bars = [(name, value, telling.level(problem, value)) for name, value in figures.items()]
    axis, colours = telling.axis(problem, telling.measure(problem, aim.output)), [GREY, *[BLUE] * (len(bars) - 1)]
    return replace(_bars(title, f"The model's figures for {whom}", bars, axis, colours), reference=aim.line)


def rules(problem: Problem, title: str, found: Sequence[tuple[str, float, float, str]], judged: int) -> Chart:
    """From each rule's conditions, answer, coverage and agreement."""
    conditions, answers, coverages, agreements = zip(*found, strict=True)
    names = bar_names("Rule", [words or "otherwise" for words in conditions])
    subtitle = f"Judged on {counted(judged, 'row')} that the rules were not drawn from"
    if not problem.classes:
        words = [f"{amount(problem, answer)} ({percent(share)} of rows)" for _, answer, share, _ in found]
        bars = list(zip(names, answers, words, strict=True))
        return _bars(title, subtitle, bars, telling.axis(problem, telling.measure(problem, 0)))
    bars = list(zip(names, coverages, agreements, strict=True))
    chart = _bars(title, subtitle, bars, Axis("Share of rows that the rule covers", fractions=True))
    says = [class_name(problem, int(answer)) for answer in answers]
    return replace(chart, data=chart.data.assign(Says=says), colour="Says")


def errors(problem: Problem, title: str, subtitle: str, bars: Sequence[Bar], weak: int) -> Chart:
    """The weak groups, then the other rows."""
    name = "share predicted wrongly" if problem.classes else f"average error in {problem.label}"
    return _bars(title, subtitle, bars, telling.axis(problem, name), [*[BLUE] * weak, GREY])
