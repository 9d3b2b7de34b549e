"""Words a question from `questions.tsv`, and ranks the questions."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from msgspec import Struct

from briefing import phrases
from briefing.citations import Statement
from briefing.grouping import firsts
from briefing.outcome_kinds import DATA
from ontology.word_lists import rows

MOST, FEWEST = 20, 10
_WEAK = 0.15  # a question under this weight would only pad the kit
# What a weight is multiplied by for each earlier question of the same kind, and of the same wording.
_SAME_KIND, _SAME_WORDING = 0.85, 0.6


class Question(Struct):
    kind: str
    question: str
    reason: str
    citations: list[Statement]  # each with the words to show for it, as `label`


class Candidate(NamedTuple):
    cause: str
    weight: float
    question: Question


def ask(cause: str, citations: Iterable[Statement | None], share: float = 1, **words: object) -> Candidate:
    """`share` says how much of its cause's weight this one has."""
    kind, weight, question, reason = _wordings()[cause]
    cited = firsts(filter(None, citations), lambda each: each["label"])
    return Candidate(
        cause, float(weight) * share, Question(kind, question.format(**words), reason.format(**words), cited)
    )


def ranked(candidates: Iterable[Candidate]) -> list[Question]:
    left = firsts((each for each in candidates if each.question.citations), lambda each: each.question.question)
    asked: Counter[str] = Counter()
    kit: list[Question] = []

    def worth(each: Candidate) -> float:
        return each.weight * _SAME_WORDING ** asked[each.cause]

    # Kinds take turns, but that makes no question weaker.
    while len(kit) < MOST and (left := [each for each in left if worth(each) >= _WEAK]):
        best = max(left, key=lambda each: worth(each) * _SAME_KIND ** asked[each.question.kind])
        left.remove(best)
        kit.append(best.question)
        asked.update([best.question.kind, best.cause])
    return kit


def quoted(statement: Statement | None, words: str | None = None) -> Statement | None:
    if not statement:
        return None
    name = phrases.opening(phrases.study(statement), 60)
    return statement | {"label": f"{name}: {words or phrases.opening(statement['quote'], 190)}"}


def estimated(effect: Statement) -> Statement | None:
    about = phrases.parts(
        phrases.opening(effect["outcome"] or "", 90).rstrip("."),
        phrases.short_analysis(effect),
        phrases.opening(phrases.comparison(effect), 90),
        *phrases.marks(effect),
    )
    return quoted(effect, f"{phrases.numbers(effect, with_p=False)} · {about}")


@cache
def _wordings() -> dict[str, list[str]]:
    return {cause: wording for cause, *wording in rows("questions.tsv", DATA)}
