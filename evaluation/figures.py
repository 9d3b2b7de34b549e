"""What an evaluation task reports."""

from msgspec import Struct

TOLERATED_FALL = 0.02


class Figure(Struct, frozen=True):
    name: str
    value: float
    of: int  # how many cases it rests on
    lower_is_better: bool = False

    def fall_from(self, earlier: float) -> float:
        """By how much it is worse."""
        return round(self.value - earlier if self.lower_is_better else earlier - self.value, 6)


def ratio(part: float, whole: int) -> float:
    return round(part / whole, 4) if whole else 0.0


def share(name: str, part: int, whole: int, lower_is_better: bool = False) -> Figure:
    return Figure(name, ratio(part, whole), whole, lower_is_better)


def precision_recall(name: str, right: int, found: int, gold: int) -> list[Figure]:
    f1 = Figure(f"{name} F1", ratio(2 * right, found + gold), gold)
    return [share(f"{name} precision", right, found), share(f"{name} recall", right, gold), f1]
