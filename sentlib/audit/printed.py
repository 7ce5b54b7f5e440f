"""A number as it is printed, and the values that it can stand for."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True)
class Printed:
    """``scale`` is 100 for a percentage. A value may have been rounded, or cut off.

    >>> score = Printed("89.9", 100)
    >>> round(score.low, 4), round(score.high, 4)
    (0.8985, 0.9)
    """

    text: str
    scale: int = 1

    @property
    def value(self) -> float:
        """The number, as a fraction if it is a percentage."""
        return float(self.text) / self.scale

    @property
    def low(self) -> float:
        """The least that it can stand for."""
        return self.value - self._step * (1 if self.value < 0 else 0.5)

    @property
    def high(self) -> float:
        """The most that it can stand for."""
        return self.value + self._step * (0.5 if self.value < 0 else 1)

    @property
    def _step(self) -> float:
        return float(10.0 ** int(Decimal(self.text).as_tuple().exponent)) / self.scale

    def meets(self, low: float, high: float) -> bool:
        """Whether it can stand for a value in a range."""
        return self.low <= high * (1 + 1e-9 * (high > 0)) and low * (1 - 1e-9 * (low > 0)) <= self.high

    def slips(self) -> Iterator["Printed"]:
        """The numbers that are one digit away: one changed, or a zero more or fewer after the point."""
        text = self.text
        for place in (place for place, character in enumerate(text) if character.isdigit()):
            for digit in "0123456789".replace(text[place], ""):
                yield Printed(text[:place] + digit + text[place + 1 :], self.scale)
        for other in (text.replace("0.0", "0.", 1), text.replace("0.", "0.0", 1)):
            if text.lstrip("-").startswith("0.") and other != text and other[-1] != ".":
                yield Printed(other, self.scale)
