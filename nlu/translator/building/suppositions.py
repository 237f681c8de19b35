"""Builds the changes that a what-if question supposes, such as "spend were 10% lower"."""

import re
from collections.abc import Sequence
from dataclasses import replace

from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.daw.syntax import Call, Name, Node, conjuncts
from nlu.translator.building.attempt import Attempt, Misfit
from nlu.translator.building.comparisons import call, is_operand, unit_after
from nlu.translator.building.conditions import clause_condition
from nlu.translator.building.mentions import Clause, Mention
from nlu.translator.linking.amounts import amount, in_unit_of, tidy
from nlu.translator.words import stem

FACTORS = {stem("double"): 2, stem("halve"): 0.5, stem("triple"): 3}
DIRECTIONS = {
    "plus": re.compile(r"rais|ris|rose|increas|boost|bump|up|lift|gr[eo]w|add|more|extra|higher|greater|older|gain|\+"),
    "minus": re.compile(r"cut|reduc|lower|decreas|drop|trim|down|f[ae]ll|off|subtract|less|fewer|smaller|younger|los"),
}
"""How the words for each direction begin. They are a check on the network."""
TAKEN_AWAY = re.compile(r"\b(off|away|remov\w+|scrap\w*|abolish\w*|stopp?(ed)?|rid of|gave up)( the| their| all)?$")


def changes(attempt: Attempt, clauses: Sequence[Clause]) -> list[Node]:
    whole: list[Clause] = []
    for clause in clauses:
        # In "raise the pay of women by 5", other words part the column from its amount.
        if whole and all(map(is_operand, clause)) and not any(map(is_operand, whole[-1])):
            whole[-1] = whole[-1] + clause
        else:
            whole.append(clause)
    return [part for clause in whole for part in conjuncts(_change(attempt, clause))]


def _change(attempt: Attempt, clause: Clause) -> Node:
    factor = next((each for each in clause if stem(each.words[0]) in FACTORS), None)
    moved = factor or next((each for each in clause if each.relation in DIRECTIONS), None)
    if moved is None:
        return _set(attempt, clause)
    size = factor or next(filter(is_operand, clause), None)
    if not (names := [each for each in clause if each is not size]):
        raise Misfit
    facts = attempt.link(names, lambda each: each.value is None and each.facts.kind is Kind.NUMBER).target.facts
    column = Name(facts.name)
    if factor:
        return call("=", column, call("*", column, FACTORS[stem(factor.words[0])]))
    if size is None or (number := amount(size.words)) is None:
        raise UserError(f'Tell me by how much, as in "what if {facts.name} were 10% higher?"')
    heard = {name for name, cue in DIRECTIONS.items() if any(map(cue.match, attempt.linker.words))}
    if heard and moved.relation not in heard:
        raise Misfit
    unit, up = unit_after(attempt, size), moved.relation == "plus"
    if unit in ("%", "percent"):
        # Of a column of percentages, "10% higher" may also mean ten points.
        attempt.doubtful |= facts.unit == "%"
        return call("=", column, call("*", column, tidy(1 + (number if up else -number) / 100)))
    return call("=", column, call("+" if up else "-", column, in_unit_of(facts, number, unit)))


def _set(attempt: Attempt, clause: Sequence[Mention]) -> Node:
    if len(clause) == 1 and TAKEN_AWAY.search(" ".join(attempt.linker.words[: clause[0].places[0]])):
        clause = [replace(clause[0], relation="not")]
    built = clause_condition(attempt, list(clause))
    if not all(isinstance(part, Call) and part.function == "=" for part in conjuncts(built)):
        raise UserError('Give each column one new value, as in "what if age were 40?"')
    for each in filter(is_operand, clause):
        # "By 5" is a move, so the network has missed its direction.
        attempt.doubtful |= attempt.linker.words[each.places[0] - 1] == "by"
    return built
