"""Fine-tunes the network, a round of the corpus at a time."""

import time
from collections.abc import Callable, Iterable
from statistics import mean

import torch
from torch.nn.functional import cross_entropy

from nlu.encoder import tokenizer
from nlu.translator.features import MATCH, SHAPE_CLUES
from nlu.translator.network import HEADS
from nlu.translator.training.lessons import BATCH, Batch
from nlu.translator.training.model import Network

RATES = {"encoder": 2e-4, "heads": 2e-3}
WARMING = 0.04
NAMES_HIDDEN, WORDS_HIDDEN, CLUES_HIDDEN = 0.15, 0.02, 0.06
SMOOTHING = 0.02


def _obscured(batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
    """Hidden names teach the network to read tables that it never saw; hidden clues, synonyms that nobody listed."""
    ids, clues = batch["ids"], batch["clues"]
    named = (clues[..., [0, MATCH]].amax(-1) > 0.9) & (batch["role"] > 0)
    hidden = torch.rand(ids.shape) < torch.where(named, NAMES_HIDDEN, WORDS_HIDDEN * (batch["role"] == 0))
    unmatched = (torch.rand(len(ids), 1) < CLUES_HIDDEN) & ~hidden
    clues = clues.clone()
    clues[..., :-SHAPE_CLUES] *= ~unmatched[..., None]
    return ids.masked_fill(hidden, tokenizer().token_to_id("[MASK]")), clues


def _loss(scores: tuple[torch.Tensor, ...], batch: Batch) -> torch.Tensor:
    """Any of an example's sketches will do, since they give the same sentence."""
    sketch, *tags = (each.float() for each in scores)
    chances = sketch.log_softmax(-1)
    loss = -chances.masked_fill(~batch["sketch"], -torch.inf).logsumexp(-1).sum() - SMOOTHING * chances.mean(-1).sum()
    for name, scored in zip(HEADS[1:], tags, strict=True):
        loss += cross_entropy(scored.flatten(0, 1), batch[name].flatten(), reduction="sum") / 2
    return loss / BATCH


def fit(network: Network, rounds: int, batches_of: Callable[[int], Iterable[Batch]]) -> None:
    heads = [each for name, each in network.named_parameters() if not name.startswith(("layers", "frozen"))]
    groups = [{"params": list(network.layers.parameters())}, {"params": heads}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.02, fused=True)
    network.train()
    for number in range(rounds):
        losses, batches = [], list(batches_of(number))
        for place, batch in enumerate(batches, 1):
            done = (number + place / len(batches)) / rounds
            for group, rate in zip(optimiser.param_groups, RATES.values(), strict=True):
                group["lr"] = rate * min(done / WARMING, (1 - done) / (1 - WARMING))
            with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
                scores = network(*_obscured(batch))
            loss = _loss(scores, batch)
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 3)
            optimiser.step()
            losses.append(loss.item())
        print(f"round {number + 1}: loss {mean(losses):.3f}, {time.process_time():.0f} s of CPU", flush=True)
