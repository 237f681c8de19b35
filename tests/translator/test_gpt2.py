import pytest

from daw_corpus.threads import written
from engine.daw.parser import parse
from engine.daw.work import Scene
from nlu.gpt2 import writing
from nlu.gpt2.holding import Holder
from nlu.translator.marking import thread_of
from tests.samples import customers


def test_every_beginning_of_a_right_sentence_is_allowed():
    for each in written("held_out/threads")[::12]:
        if each.answerable:
            holder, text = Holder(thread_of(each).scene), str(parse(each.daw))
            assert [text[:end] for end in range(1, len(text) + 1) if not holder.allows(text[:end])] == []


@pytest.mark.parametrize("text", ["import os", "mean(wealth", "mean(age))", "count(,", "mean(age) ; rm"])
def test_what_cannot_become_a_sentence_is_not(text):
    assert not Holder(Scene(customers().schema)).allows(text)


@pytest.mark.deep
def test_a_briefly_trained_model_writes_what_it_was_taught(tmp_path):
    import torch
    from transformers import AutoTokenizer, GPT2Config, GPT2LMHeadModel

    from nlu.gpt2 import train

    torch.manual_seed(0)
    taught = [each for each in written() if each.answerable and each.daw.startswith("mean(")][:2]
    tokenizer = AutoTokenizer.from_pretrained("distilbert/distilgpt2")
    model = GPT2LMHeadModel(GPT2Config(n_embd=128, n_layer=2, n_head=4, initializer_range=0.1))
    train.fit(model, [train.lesson(each, tokenizer) for each in taught], 400)
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    for each in taught:
        thread = thread_of(each)
        found = writing.translate(tmp_path, each.question, thread.scene, thread.last)
        assert (found.readings, found.sure) == ((parse(each.daw),), False)
