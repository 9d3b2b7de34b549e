"""What an evaluation task reports."""

from msgspec import Struct


class Figure(Struct, frozen=True):
    name: str
    value: float
    of: int  # how many cases it rests on


def share(name: str, part: int, whole: int) -> Figure:
    return Figure(name, round(part / whole, 4) if whole else 0.0, whole)


def precision_recall(name: str, right: int, found: int, gold: int) -> list[Figure]:
    f1 = Figure(f"{name} F1", round(2 * right / (found + gold), 4) if found + gold else 0.0, gold)
    return [share(f"{name} precision", right, found), share(f"{name} recall", right, gold), f1]
