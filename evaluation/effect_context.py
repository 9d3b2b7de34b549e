"""The outcome and arms that are attached to effects, against CTRO or Evidence Inference.

Neither set marks these as spans of the sentence, so a name is right when it shares a distinctive word with the label.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from evaluation.effect_labels import Labels, Passage, read_passages
from evaluation.figures import Figure, share
from extraction.building.reading import read_text
from extraction.effects import effects
from ontology.catalog import Catalog
from schemas.facts import Effect

# Words that any outcome or arm may hold.
_COMMON_WORDS = """
the of in and or to for with at on from by a an as per mean median change changes rate rates level levels score
scores total group groups arm patients risk number time baseline mg day daily once twice week weeks months treatment
therapy proportion incidence reduction plus dose
"""
_COMMON = frozenset(_COMMON_WORDS.split())
_CONTROLS = frozenset({"place", "contr", "usual", "stand", "sham", "pbo", "pla", "conve", "routi", "cg"})
_STEM = 5  # letters


def score(path: Path, catalog: Catalog) -> list[Figure]:
    judged = list(labelled_effects(read_passages(path), catalog))
    outcomes = [any(outcome_is_right(row, label) for label in labels) for row, labels in judged if row.outcome]
    groups = [
        any(arms_are_right(row, label._replace(has_roles=False)) for label in labels)
        for row, labels in judged
        if len(row.arms) == 2
    ]
    arms = [any(arms_are_right(row, label) for label in labels) for row, labels in judged if len(row.arms) == 2]
    return [
        share("outcome right", sum(outcomes), len(outcomes)),
        share("outcome attached", len(outcomes), len(judged)),
        share("arms right", sum(arms), len(arms)),
        share("arms right, in either order", sum(groups), len(groups)),
        share("arms attached", len(arms), len(judged)),
    ]


def labelled_effects(passages: list[Passage], catalog: Catalog) -> Iterator[tuple[Effect, list[Labels]]]:
    for passage in passages:
        yield from labelled(passage, list(effects(read_text(passage.text, catalog))))


def labelled(passage: Passage, rows: list[Effect]) -> Iterator[tuple[Effect, list[Labels]]]:
    """The effects that labels speak of: by their value where they give one, else when a passage has no other."""
    for row in rows:
        labels = [
            label
            for label in passage.labels
            if (len(rows) == 1 if label.value is None else label.value == abs(row.value or 0))
        ]
        if labels:
            yield replace(row, arms=[_spelled_out(arm, passage.text) for arm in row.arms]), labels


def _spelled_out(name: str, text: str) -> str:
    """With the words that the passage defines an abbreviation by, since labels use the full names."""
    defined = (
        re.search(rf"((?:[\w/%.-]+ ){{1,4}})\({re.escape(name)}\)", text) if re.search("[A-Z].*[A-Z]", name) else None
    )
    return f"{name} {defined[1]}" if defined else name


def outcome_is_right(row: Effect, labels: Labels) -> bool:
    return _agree(row.outcome or "", labels.outcome)


def arms_are_right(row: Effect, labels: Labels) -> bool:
    """Both arms; in their roles where the row and the labels both give roles."""
    first, second = row.arms
    forward = _is_arm(first, *labels.arms) and _is_arm(second, *labels.arms[::-1])
    backward = _is_arm(second, *labels.arms) and _is_arm(first, *labels.arms[::-1])
    return forward or (backward and not (labels.has_roles and row.comparator))


def _is_arm(name: str, own: str, other: str) -> bool:
    """The sentence may say only "intervention" or "control" where the label names the treatment."""
    if re.fullmatch(r"(?i)intervention|experimental|treatment|active|IG", name):
        return not _stems(own) & _CONTROLS
    if _stems(name) & _CONTROLS and (
        _stems(own) & _CONTROLS or (name.lower().startswith("control") and not _stems(other) & _CONTROLS)
    ):
        return True
    return _agree(name, own)


def _agree(name: str, label: str) -> bool:
    return bool(_stems(name) & _stems(label)) or _abbreviates(name, label) or _abbreviates(label, name)


def _stems(text: str) -> set[str]:
    return {
        word[:_STEM]
        for word in re.findall(r"[a-z][a-z0-9]+|[0-9]+", re.sub(r"died|deaths?", "mortality", text.lower()))
        if word not in _COMMON
    }


def _abbreviates(short: str, long: str) -> bool:
    initials = "".join(word[0] for word in re.findall(r"[a-z]+", long.lower()) if word not in ("of", "the", "and"))
    return any(word.lower() in initials for word in re.findall(r"\b[A-Z]{2,6}(?=s?\b)", short))
