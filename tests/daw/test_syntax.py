import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.core.errors import UserError
from engine.daw.parser import parse
from engine.daw.syntax import BINDING, Call, Constant, Items, Name, Sentence, Step

words = st.from_regex(r"x[a-zA-Z]{0,6}", fullmatch=True)
names = st.one_of(st.text(min_size=1, max_size=8), st.sampled_from(["and", "in", "income", "notes", "true", "a.b"]))
values = st.one_of(st.booleans(), st.integers(), st.floats(allow_nan=False, allow_infinity=False), st.text(max_size=8))
binary = st.sampled_from(sorted(set(BINDING) - {"not", "between"}))
nodes = st.recursive(
    st.one_of(names.map(Name), values.map(Constant)),
    lambda inner: st.one_of(
        st.builds(Call, binary, st.tuples(inner, inner)),
        st.builds(Call, st.just("not"), st.tuples(inner)),
        st.builds(Call, st.just("between"), st.tuples(inner, inner, inner)),
        st.builds(Call, words, st.lists(inner, min_size=1, max_size=2).map(tuple)),
        st.lists(inner, max_size=3).map(tuple).map(Items),
    ),
    max_leaves=8,
)
steps = st.builds(
    Step,
    words,
    st.lists(nodes, max_size=2).map(tuple),
    st.dictionaries(words, nodes, max_size=2).map(lambda options: tuple(options.items())),
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(steps, min_size=1, max_size=3))
def test_printing_and_parsing_round_trip(some):
    sentence = Sentence(tuple(some))
    assert parse(str(sentence)) == sentence


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text(alphabet='ab01 ()[]",:=<-.`\\e', max_size=20))
def test_any_text_parses_or_is_refused_readably(text):
    try:
        assert parse(text).steps
    except UserError as error:
        assert str(error).endswith(".")


def test_the_papers_sentence_is_valid_as_it_stands():
    assert [step.name for step in parse("userFeatureSelection oneHotEncode classification roc").steps] == [
        "userFeatureSelection",
        "oneHotEncode",
        "classification",
        "roc",
    ]


def test_and_binds_tighter_than_or():
    assert parse("filter(a or b and c)") == parse("filter(a or (b and c))") != parse("filter((a or b) and c)")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("mean(age", "ends too soon"),
        ("__import__('os')", "I get lost at"),
        ("top(n: 1, n: 2)", "twice"),
        ("mean(1e999)", "too large"),
        ("filter(" + "not " * 2000 + "a)", "nested"),
    ],
)
def test_bad_text_is_refused_with_its_reason(text, reason):
    with pytest.raises(UserError, match=reason):
        parse(text)
