"""Fine-tunes GPT-2 on the corpus's written-out questions: `python -m nlu.gpt2.train FOLDER`."""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import torch
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForCausalLM, AutoTokenizer, get_linear_schedule_with_warmup

from daw_corpus.threads import Written, written
from engine.daw.parser import parse
from nlu.gpt2.prompts import prompt
from nlu.translator.marking import thread_of

BATCH, RATE, UNTAUGHT = 8, 3e-4, -100
Lesson = tuple[list[int], list[int]]


def lesson(each: Written, tokenizer: Any) -> Lesson:
    """The pieces of the prompt, and of the sentence that is to follow it."""
    thread, daw = thread_of(each), str(parse(each.daw)) if each.answerable else "beyond"
    shown = prompt(each.question, thread.scene, thread.last)
    return tokenizer.encode(shown), [*tokenizer.encode(f" {daw}"), tokenizer.eos_token_id]


def batches(lessons: list[Lesson], random: Random) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
    """Without end. Lessons of like length go together, so that little is padded."""
    while True:
        ordered = sorted(random.sample(lessons, len(lessons)), key=lambda each: len(each[0]) + len(each[1]))
        starts = range(0, len(ordered), BATCH)
        for start in random.sample(starts, len(starts)):
            chosen = ordered[start : start + BATCH]
            ids = [torch.tensor((shown + daw)[:-1]) for shown, daw in chosen]
            wanted = [torch.tensor([UNTAUGHT] * (len(shown) - 1) + daw) for shown, daw in chosen]
            yield pad_sequence(ids, batch_first=True), pad_sequence(wanted, batch_first=True, padding_value=UNTAUGHT)


def fit(model: Any, lessons: list[Lesson], steps: int) -> None:
    # The embeddings are half of distilgpt2, and leaving them as they are halves the time of a step.
    model.transformer.wte.requires_grad_(False)
    optimiser = torch.optim.AdamW([each for each in model.parameters() if each.requires_grad], RATE, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, steps // 20, steps)
    for step, (ids, wanted) in zip(range(1, steps + 1), batches(lessons, Random(0)), strict=False):
        with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
            scores = model.lm_head(model.transformer(ids, use_cache=False).last_hidden_state[wanted != UNTAUGHT])
        loss = cross_entropy(scores.float(), wanted[wanted != UNTAUGHT])
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        schedule.step()
        if step % 25 == 0:
            print(f"step {step}: loss {loss.item():.3f}, {time.process_time():.0f} s of CPU", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="distilbert/distilgpt2", help="or openai-community/gpt2, as in the paper")
    parser.add_argument("--steps", type=int, default=5000)
    options = parser.parse_args()
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(options.model)
    model = AutoModelForCausalLM.from_pretrained(options.model, activation_function="gelu_pytorch_tanh")
    fit(model, [lesson(each, tokenizer) for each in written()], options.steps)
    model.save_pretrained(options.folder)
    tokenizer.save_pretrained(options.folder)


if __name__ == "__main__":
    main()
