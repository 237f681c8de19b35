import json

import pytest

from engine.core import llm
from engine.core.settings import Settings
from tests.language_model import chat


def refusal(words):
    return 400, json.dumps({"error": {"message": words, "type": "invalid_request_error"}})


def complete(home):
    return llm.complete(Settings(home=home), "Be brief.", "Hello", tokens=200, temperature=0, seconds=10, retries=0)


@pytest.mark.parametrize("named", ["max_tokens", "temperature"])
def test_a_reasoning_model_is_asked_again_in_its_own_terms(language_model, tmp_path, named):
    language_model.replies += [refusal(f"'{named}' is not supported with this model."), chat("Hi")]
    assert complete(tmp_path).text == "Hi"
    first, second = map(json.loads, language_model.asked)
    assert (first.pop("max_tokens"), first.pop("temperature")) == (200, 0)
    assert second == first | {"max_completion_tokens": 200 + llm.REASONING_TOKENS}


@pytest.mark.parametrize(("words", "calls"), [("max_tokens is too large", 2), ("No such model", 1)])
def test_a_refusal_that_stands_is_reported(language_model, tmp_path, words, calls):
    language_model.replies.append(refusal(words))
    with pytest.raises(llm.Unavailable, match="error 400"):
        complete(tmp_path)
    assert len(language_model.asked) == calls
