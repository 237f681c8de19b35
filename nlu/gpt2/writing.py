"""Has the fine-tuned GPT-2 write a question's sentence."""

from functools import cache
from pathlib import Path
from typing import Any

from engine.daw.parser import parse
from engine.daw.syntax import Sentence
from engine.daw.work import Scene
from nlu.gpt2.holding import Holder
from nlu.gpt2.prompts import prompt
from nlu.translator.building.sketches import NO_SENTENCE
from nlu.translator.translate import Translation

MOST_PIECES, MOST_SHOWN = 70, 300
CANDIDATES = 500


@cache
def _loaded(folder: Path) -> tuple[Any, Any]:
    from transformers import AutoModelForCausalLM, AutoTokenizer

    model = AutoModelForCausalLM.from_pretrained(folder, local_files_only=True, use_safetensors=True)
    return model.requires_grad_(False), AutoTokenizer.from_pretrained(folder, local_files_only=True)


def written(folder: Path, question: str, scene: Scene, last: Sentence | None) -> str | None:
    """At each turn, the likeliest piece that keeps the text DAW. None if that leads to no sentence that can run."""
    import torch

    (model, tokenizer), holder = _loaded(folder), Holder(scene)
    given, past = tokenizer.encode(prompt(question, scene, last))[-MOST_SHOWN:], None
    ids: list[int] = []
    for _ in range(MOST_PIECES):
        out = model(torch.tensor([given]), past_key_values=past, use_cache=True, logits_to_keep=1)
        for piece in out.logits[0, -1].topk(CANDIDATES).indices.tolist():
            if piece == tokenizer.eos_token_id:
                # Steps added after its own ending would not mend a sentence, so the first ending is the only one.
                return text.strip() if holder.is_whole(text := tokenizer.decode(ids)) else None
            if holder.allows(tokenizer.decode([*ids, piece])):
                break
        else:
            return None
        given, past, ids = [piece], out.past_key_values, [*ids, piece]
    return None


def translate(folder: Path, question: str, scene: Scene, last: Sentence | None) -> Translation:
    """Never sure, since most of its sentences are wrong in ways that no check can see."""
    text = written(folder, question, scene, last)
    if text is None or text in NO_SENTENCE:
        return Translation(problem=NO_SENTENCE.get(text or ""))
    return Translation((parse(text),))
