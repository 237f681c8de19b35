"""Keeps cell values out of what the planner is sent, and puts them back into what it writes."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from engine.core.schema import Kind, Schema, Value
from engine.daw.expressions import ISO_DATE
from engine.daw.syntax import Call, Constant, Items, Name, Node, Sentence, Step
from nlu.translator.words import SLIGHT
from nlu.verify.case import compared, constants_in
from nlu.verify.mentions import Mention, Words, is_everyday, mentions, name_words, words_in

TOKEN = re.compile(r"<v\d+>")
SHORT_NUMBER = 4
NAMING = ("derive", "summarize", "define", "addColumn")
"""Their first argument is a name that someone made up."""


def rewritten(node: Node, change: Callable[[Node], Node]) -> Node:
    """With each column and constant in it changed."""
    match node:
        case Call(_, operands):
            return replace(node, operands=tuple(rewritten(each, change) for each in operands))
        case Items(items):
            return Items(tuple(rewritten(each, change) for each in items))
    return change(node)


def with_nodes(sentence: Sentence, change: Callable[[Node], Node]) -> Sentence:
    """With each of its arguments changed."""

    def changed(step: Step) -> Step:
        options = tuple((key, change(given)) for key, given in step.options)
        return Step(step.name, tuple(map(change, step.arguments)), options)

    return Sentence(tuple(map(changed, sentence.steps)))


class Mask:
    """Gives each hidden value a token, numbered in the order of first use, so that equal requests come out equal."""

    def __init__(self, tables: Mapping[str, Schema], shown: Iterable[str], keywords: Iterable[str]) -> None:
        """`shown` are the labels that the model may see, and `keywords` the texts that are part of the language."""
        self._columns = {facts.name: facts for schema in tables.values() for facts in schema.columns}
        names = [*tables, *self._columns]
        self._open = {words_in(each) for each in (*names, *shown)} | set(map(name_words, names))
        self._keywords = set(keywords)
        self._hidden: dict[Words, dict[Value, list[str]]] = {}
        """By their words: the values, each with the columns that hold it."""
        for facts in (facts for schema in tables.values() for facts in schema.columns):
            for value in facts.values:
                if isinstance(value, str):
                    self._hide(value, facts.name)
        self._tokens: dict[Value, str] = {}
        self._values: dict[str, Value] = {}
        self.legend: dict[str, list[str]] = {}
        """Each token so far, with the columns that hold its value."""

    def learn(self, sentence: Sentence) -> None:
        """Hides the sentence's values too. A schema lists only the commonest values, and no numbers that are ids."""
        for column, value in compared(sentence.steps):
            facts = self._columns.get(column)
            if facts and (facts.kind is Kind.IDENTIFIER or (isinstance(value, str) and facts.kind is not Kind.DATE)):
                self._hide(value, column)
        for value in constants_in(each for each in sentence.steps if each.name == "forId"):
            self._hide(value, "an id column")

    def _hide(self, value: Value, column: str) -> None:
        if (words := words_in(value)) and words not in self._open:
            self._hidden.setdefault(words, {}).setdefault(value, []).append(column)

    def _token(self, value: Value) -> str:
        if value not in self._tokens:
            token = self._tokens[value] = f"<v{len(self._tokens) + 1}>"
            columns = self._hidden.get(words_in(value), {}).get(value, [])
            self._values[token], self.legend[token] = value, list(dict.fromkeys(columns))
        return self._tokens[value]

    def text(self, text: str) -> str:
        """A person's words. Everyday words and short numbers stay, since a question makes no sense without them."""

        def hidden(said: str, value: Value) -> str:
            if any(map(str.isalpha, said)):
                return said if is_everyday(said) else self._token(value)
            return said if len(said) <= SHORT_NUMBER and isinstance(value, str) else self._token(value)

        return self._replaced(text, hidden)

    def error(self, text: str, known: str) -> str:
        """A checker's message, without any value or figure that is not in `known`, which the model has seen."""
        seen = set(words_in(known)) | SLIGHT

        def hidden(said: str, value: Value) -> str:
            return self._tokens.get(value) or (said if set(words_in(said)) <= seen else "…")

        return re.sub(r"(?<!\w)\d+", lambda found: found[0] if found[0] in seen else "…", self._replaced(text, hidden))

    def _replaced(self, text: str, by: Callable[[str, Value], str]) -> str:
        # The open names take part, so that a value within a longer column's name is left alone.
        parts, done = [], 0
        for mention, spellings in mentions(text, dict.fromkeys(self._open, None) | self._hidden):
            if spellings:
                start, end, value = _spelling_at(text, mention, list(spellings))
                parts += [text[done:start], by(text[start:end], value)]
                done = end
        return "".join([*parts, text[done:]])

    def sentence(self, sentence: Sentence) -> Sentence:
        made_up = {each.arguments[0] for each in sentence.steps if each.name in NAMING and each.arguments}
        made_up |= {given for each in sentence.steps for key, given in each.options if key in ("as", "title")}
        return with_nodes(sentence, lambda node: self._made_up(node) if node in made_up else self.node(node))

    def _made_up(self, node: Node) -> Node:
        return Constant(self.text(str(node.value))) if isinstance(node, Constant) else node

    def node(self, node: Node) -> Node:
        return rewritten(node, self._leaf)

    def _leaf(self, node: Node) -> Node:
        match node:
            case Name(name) if name not in self._columns:
                # After a pivot, a value is a column's name.
                return Name(self._token(name) if words_in(name) in self._hidden else self.text(name))
            case Constant(str(text)) if words_in(text) not in self._hidden:
                is_open = words_in(text) in self._open or text in self._keywords or ISO_DATE.fullmatch(text)
                return node if is_open or not words_in(text) else Constant(self._token(text))
            case Constant(str(text)) if text not in self._keywords:
                return Constant(self._token(text))
            case Constant(value) if value in self._hidden.get(words_in(value), ()):
                return Constant(self._token(value))
        return node

    def restored(self, sentence: Sentence) -> Sentence:
        def restore(node: Node) -> Node:
            match node:
                case Constant(str(text)):
                    return Constant(self._values.get(text, self.restored_text(text)))
                case Name(name):
                    return Name(self.restored_text(name))
            return node

        return with_nodes(sentence, lambda node: rewritten(node, restore))

    def restored_text(self, text: str) -> str:
        return TOKEN.sub(lambda found: str(self._values.get(found[0], found[0])), text)


def _spelling_at(text: str, mention: Mention, spellings: list[Value]) -> tuple[int, int, Value]:
    """Which value is meant, and where it stands with its signs: "AB+" and "AB-" have the same words."""
    for value in sorted(spellings, key=lambda each: (-len(str(each)), str(each) != mention.said)):
        for found in re.finditer(re.escape(str(value)), text, re.IGNORECASE):
            if found.start() <= mention.start and mention.end <= found.end():
                return *found.span(), value
    return mention.start, mention.end, spellings[0] if len(spellings) == 1 else mention.said
