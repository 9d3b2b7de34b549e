"""Which of the ranked sentences are shown."""

import re

from retrieval.answers.features import CROSS_REFERENCE
from retrieval.answers.ranking import Ranked, Ranking, readable
from retrieval.phrasing import TOKEN

Choice = tuple[Ranking, Ranked]

_USUAL_ANSWERS = 3
_LISTS = ("contraindications", "indications")
_FAR_BEHIND = 5.0  # in log odds against the best
_SECOND_DRUG = 1.0  # what the label of a drug named later is set back by
_OWN_BEST = 2.0
_BARE_LEAD_IN = 10  # words
_SAME_WORDS = 0.9


def best_of(answering: list[Ranking], top_k: int | None) -> list[Choice]:
    first = min(ranking.label.place for ranking in answering)
    pooled = []
    for ranking in answering:
        for place, found in enumerate(_fitting(ranking)):
            # A drug's products can differ, so each label's best sentence comes before another's third.
            lead = _OWN_BEST * (not place and len(answering) > 1) - _SECOND_DRUG * (ranking.label.place > first)
            pooled.append((ranking, found._replace(score=found.score + lead)))
    pooled.sort(key=lambda pair: -pair[1].score)
    near = [(ranking, found) for ranking, found in pooled if pooled[0][1].score - found.score <= _FAR_BEHIND]
    return _distinct(near)[: top_k or _USUAL_ANSWERS]


def listed(ranking: Ranking) -> list[Choice]:
    """Where a section is asked for as a whole, three items would pass for all. These are its items, in order."""
    question = ranking.question
    if question.terms or len(question.topics) != 1 or not question.asks(*_LISTS):
        return []
    (topic,) = question.topics
    own = [Ranked(0.0, found) for found in ranking.matches.candidates if found.passage.section == topic.sections[0]]
    if topic.name == "indications":
        own = [found for found in own if re.search(r"indicated|\buse", readable(found.candidate.passage))] or own
    return _distinct([(ranking, found) for found in _without_lead_ins(own)])


def _distinct(choices: list[Choice]) -> list[Choice]:
    kept: list[Choice] = []
    for ranking, found in choices:
        earlier = (other.candidate.passage.lower for source, other in kept if source is ranking)
        if not any(_repeats(found.candidate.passage.lower, sentence) for sentence in earlier):
            kept.append((ranking, found))
    return kept


def _fitting(ranking: Ranking) -> list[Ranked]:
    """Where some sentence is about the patients or the drug that was named, those that are not could mislead."""
    ranked = _without_lead_ins(ranking.ranked)
    for fault in ("group lacking", "named terms lacking"):
        ranked = [found for found in ranked if not found.candidate.features.get(fault)] or ranked
    return ranked


def _without_lead_ins(ranked: list[Ranked]) -> list[Ranked]:
    """An item is shown with its lead-in, so "X is contraindicated in:" alone would add nothing."""
    units = [found.candidate.passage.unit for found in ranked]
    leads = {frame.end for unit in units for frame in unit.frames if frame.role == "lead_in"}
    bare = [unit.end in leads and len(unit.text.split()) <= _BARE_LEAD_IN for unit in units]
    return [found for found, is_bare in zip(ranked, bare, strict=True) if not is_bare]


def _repeats(sentence: str, earlier: str) -> bool:
    """Highlights say again what the full text says. A sentence with any other figure, or a "not", is no repeat."""
    words, known = (TOKEN.findall(CROSS_REFERENCE.sub("", text)) for text in (sentence, earlier))
    new = [word for word in words if word not in known]
    return len(new) <= (1 - _SAME_WORDS) * len(words) and all(
        word.isalpha() and word not in ("no", "not") for word in new
    )
