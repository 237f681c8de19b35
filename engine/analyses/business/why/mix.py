"""Splits a change by cause: a ratio's into rate and mix, and a total's into price, volume and mix."""

from dataclasses import dataclass, replace

import numpy as np

from engine.analyses.business.dimensions import FEW_LEVELS, Dimension
from engine.analyses.business.why.chance import p_of_shift
from engine.analyses.business.why.ledger import Ledger, divided
from engine.analyses.business.why.search import FALSE_ALARMS
from engine.core.names import words_of
from engine.core.schema import Kind
from engine.core.table import Table

QUANTITIES = {"quantity", "qty", "units", "volume", "pieces", "pcs", "nights", "seats", "tickets"}
NOT_QUANTITIES = {"price", "cost", "per", "stock", "inventory", "rate", "returned", "target", "budget"}
MATERIAL = 0.2
LEAST_SHIFT = 0.03
"""The part of the base that must have moved between levels, where there are no days to judge the noise by."""


@dataclass(frozen=True, eq=False)
class Mix:
    """How much of a ratio's change comes from the shares of one dimension's levels."""

    dimension: Dimension
    effect: float
    shares: np.ndarray
    rates: np.ndarray
    """Each has a row for each period and a column for each level."""

    @property
    def usual_rates(self) -> np.ndarray:
        return self.rates.mean(axis=0)

    @property
    def leader(self) -> int:
        """The level whose share grew to most effect."""
        gained = self.shares[1] - self.shares[0]
        pull = gained * (self.usual_rates - self.usual_rates @ self.shares.mean(axis=0)) * np.sign(self.effect)
        return int(np.argmax(np.where(gained > 0, pull, -np.inf)))

    def removed_from(self, ledger: Ledger) -> Ledger:
        """The ledger as if every level had the same usual rate, so that only changes within levels are left."""
        assert ledger.base is not None
        gaps = self.usual_rates - self.usual_rates @ self.shares.mean(axis=0)
        return replace(ledger, amount=ledger.amount - gaps[self.dimension.codes] * ledger.base)


def _mix_by(ledger: Ledger, dimension: Dimension) -> Mix:
    """Kitagawa's decomposition: the change in shares at the mean of the two periods' rates, which leaves no residue."""
    assert ledger.base is not None
    amounts, bases = (ledger.totals(each, dimension.codes, len(dimension)) for each in (ledger.amount, ledger.base))
    rates = np.where(bases != 0, divided(amounts, bases), divided(amounts, bases)[::-1])
    shares = divided(bases, bases.sum(axis=1, keepdims=True))
    return Mix(dimension, float((shares[1] - shares[0]) @ rates.mean(axis=0)), shares, rates)


def mix_of(ledger: Ledger) -> Mix | None:
    """The dimension whose shares did most to the ratio, if that is material and more than noise."""
    assert ledger.base is not None
    before, after = ledger.figures()
    mixes = [_mix_by(ledger, each) for each in ledger.dimensions.values() if len(each) <= FEW_LEVELS]
    clear = []
    for mix in mixes:
        if abs(mix.effect) <= MATERIAL * max(abs(after - before), abs(after - before - mix.effect), abs(before) / 50):
            continue
        if ledger.slices is None:
            shifted = np.abs(mix.shares[1] - mix.shares[0]).sum() / 2 >= LEAST_SHIFT
        else:
            expected = mix.usual_rates[mix.dimension.codes] * ledger.base
            shifted = p_of_shift(ledger.slices, expected, ledger.base) * len(mixes) < FALSE_ALARMS / 2
        if shifted:
            clear.append(mix)
    largest = max((abs(each.effect) for each in clear), default=0)
    # Categories before the products within them, if they tell the same story.
    return min(
        (each for each in clear if abs(each.effect) >= 0.85 * largest),
        key=lambda each: len(each.dimension),
        default=None,
    )


@dataclass(frozen=True)
class PriceVolume:
    quantity: str
    item: str | None
    units: tuple[float, float]
    volume: float
    mix: float
    price: float


def quantity_column(table: Table, amount: list[str]) -> str | None:
    """The column of units behind an amount of money, going by its name."""

    def is_quantity(name: str) -> bool:
        return bool(QUANTITIES & set(words_of(name))) and not NOT_QUANTITIES & set(words_of(name))

    if any(map(is_quantity, amount)) and len(amount) == 1:
        return None
    return next(filter(is_quantity, table.names(Kind.NUMBER)), None)


def price_volume(ledger: Ledger, name: str, units: np.ndarray) -> PriceVolume | None:
    """Volume is the change in units at the earlier average price; price is each item's change in price at its later
    units; mix is the rest, which includes items that are new. None if the amount does not go with the units."""
    sold = ledger.totals(np.nan_to_num(units))[:, 0]
    if sold.min() <= 0 or np.abs(ledger.amount[np.nan_to_num(units) == 0]).sum() > 0.02 * np.abs(ledger.amount).sum():
        return None
    units = np.nan_to_num(units)
    before, after = ledger.figures()
    item = _item(ledger, units)
    codes, size = (item.codes, len(item)) if item else (np.zeros(len(units), int), 1)
    amounts, counts = ledger.totals(ledger.amount, codes, size), ledger.totals(units, codes, size)
    prices = divided(amounts, counts)
    price = float(((prices[1] - prices[0]) * counts[1])[(counts > 0).all(axis=0)].sum())
    volume = float((sold[1] - sold[0]) * before / sold[0])
    mix = after - before - volume - price
    return PriceVolume(name, item.name if item else None, (float(sold[0]), float(sold[1])), volume, mix, price)


def _item(ledger: Ledger, units: np.ndarray) -> Dimension | None:
    """The dimension that best predicts a row's price for a unit: the product, not the region."""
    priced = (units > 0) & (ledger.amount > 0)
    prices = np.log(ledger.amount[priced] / units[priced])
    if len(prices) < 4 or not np.ptp(prices):
        return None

    def unexplained(dimension: Dimension) -> float:
        codes = dimension.codes[priced]
        rows = np.bincount(codes)
        residuals = prices - divided(np.bincount(codes, prices), rows)[codes]
        freedom = len(prices) - np.count_nonzero(rows)
        return (residuals**2).sum() / freedom / prices.var() if freedom >= len(prices) / 3 else np.inf

    best = min(ledger.dimensions.values(), key=unexplained, default=None)
    return best if best is not None and unexplained(best) < 0.8 else None
