"""The paper's generator and discriminator, and the contest that trains them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from itertools import pairwise

import numpy as np
import torch
from torch import nn
from torch.optim.swa_utils import get_ema_multi_avg_fn

NOISE = 100
HIDDEN = (50, 25, 12)
BATCH = 256
STEPS_A_ROUND, MOST_ROUNDS, PATIENCE = 200, 30, 8
LEARNING_RATE = 2e-3
TEMPERATURE = 0.5
BLUR = 0.15
"""Added to all that the discriminator sees, so that it cannot learn single rows by heart."""
ROWS_JUDGED = 2_000
MOST_PLACES_JUDGED = 300


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """On one thread, which is quicker for networks this small, and adds up the same whatever the cores."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)


def layers(inputs: int, outputs: int) -> nn.Sequential:
    hidden = [part for sizes in pairwise((inputs, *HIDDEN)) for part in (nn.Linear(*sizes), nn.LeakyReLU(0.2))]
    return nn.Sequential(*hidden, nn.Linear(HIDDEN[-1], outputs))


class Generator(nn.Module):
    """Its first outputs are numbers. The others are the odds of each choice, from which one level is drawn."""

    def __init__(self, numbers: int, widths: Sequence[int]) -> None:
        super().__init__()
        self.layers = layers(NOISE, numbers + sum(widths))
        self.numbers, self.choices = numbers, len(widths)
        self.choice_of = torch.from_numpy(np.repeat(np.arange(len(widths)), np.array(widths, int)))

    def forward(self, rows: int) -> torch.Tensor:
        made = self.layers(torch.randn(rows, NOISE))
        numbers, odds = made[:, : self.numbers], made[:, self.numbers :]
        # Gumbel's softmax, for all the choices at once: a hard pick, with the soft one's gradient.
        odds = (odds - (-torch.rand_like(odds).clamp_min(1e-12).log()).log()) / TEMPERATURE
        places, empty = self.choice_of.expand_as(odds), odds.new_zeros(rows, self.choices)
        odds = odds - empty.scatter_reduce(1, places, odds.detach(), "amax", include_self=False).gather(1, places)
        weights = odds.exp()
        soft = weights / empty.scatter_add(1, places, weights).gather(1, places)
        return torch.cat([numbers, (odds == 0) + (soft - soft.detach())], dim=1)

    @torch.no_grad()
    def rows(self, count: int, seed: int) -> np.ndarray:
        with seeded(seed):
            return self(count).numpy()


def train(rows: np.ndarray, numbers: int, widths: Sequence[int], seed: int) -> Generator:
    """The generator as it stood after the round in which its rows' means and covariances were nearest the real ones."""
    with seeded(seed):
        real, generator = torch.from_numpy(rows), Generator(numbers, widths)
        # The discriminator's sigmoid is inside this binary cross-entropy, where it cannot saturate.
        discriminator, loss = layers(rows.shape[1], 1), nn.BCEWithLogitsLoss()
        making, telling = (
            torch.optim.Adam(each.parameters(), LEARNING_RATE, betas=(0.5, 0.999), fused=True)
            for each in (generator, discriminator)
        )
        # The two networks circle round the answer, so a running average of the generator is nearer to it.
        steady, average = deepcopy(generator).requires_grad_(False), get_ema_multi_avg_fn(0.99)
        averaged, current = list(steady.parameters()), list(generator.parameters())
        truth = torch.cat([torch.ones(BATCH, 1), torch.zeros(BATCH, 1)])

        def step(optimiser: torch.optim.Optimizer, shown: torch.Tensor) -> None:
            optimiser.zero_grad()
            loss(discriminator(shown + BLUR * torch.randn_like(shown)), truth[: len(shown)]).backward()
            optimiser.step()

        wanted, best, least, waited = _moments(real), steady, np.inf, 0
        for _ in range(MOST_ROUNDS):
            for _ in range(STEPS_A_ROUND):
                made = generator(BATCH)
                step(telling, torch.cat([real[torch.randint(len(real), (BATCH,))], made.detach()]))
                step(making, made)
                average(averaged, current, 0)
            gap = float((_moments(steady(ROWS_JUDGED)) - wanted).abs().mean())
            best, least, waited = (deepcopy(steady), gap, 0) if gap < least else (best, least, waited + 1)
            if waited == PATIENCE:
                break
    return best


def _moments(rows: torch.Tensor) -> torch.Tensor:
    rows = nn.functional.pad(rows[:, :MOST_PLACES_JUDGED], (0, 1), value=1)
    return rows.T @ rows / len(rows)
