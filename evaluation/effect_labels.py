"""Reads the outcomes and arms that CTRO and Evidence Inference give to results."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from evaluation.gold_files import archived_texts, gold_rows
from schemas.errors import BadInputError


class Labels(NamedTuple):
    outcome: str  # all its names, joined
    arms: tuple[str, str]
    has_roles: bool  # the first arm is the intervention
    value: float | None = None  # without its sign


class Passage(NamedTuple):
    text: str
    labels: list[Labels]


_TRIPLE = re.compile(r'<[^>]*#([^>]+)> <[^>]*#([^>]+)> (?:<[^>]*#([^>]+)>|"(.*?)"(?= ?\.))')
# CTRO's text has a space on each side of every mark. These put back the usual spacing.
_SPACING = (
    (r"(?<=[0-9]) ([.·]) (?=[0-9])", r"\1"),
    (r"(?<=[=<>] )\. (?=[0-9])", "."),
    (r"([(\[,;:=]|\b(?:to|was|were|of|by|and|vs|versus|difference|CI|with)|vs \.) - (?=[0-9])", r"\1 -"),
    (r" ([-/]) ", r"\1"),
    (r"\+/-", " ± "),
    (r" ([,.;:%)\]])(?![0-9])", r"\1"),
    (r"([(\[]) ", r"\1"),
    (r"A \(1c\)|A ₁ \(c\)|A 1c", "A1c"),
    (r" {2,}", " "),
    (r"(?<=\.) (?=[A-Z][A-Z ,/]{2,40}:)", "\n\n"),  # a section is a paragraph, as it is from PubMed
)


def read_passages(path: Path) -> list[Passage]:
    """A set's folder, CTRO's archive, or Evidence Inference's annotations with their prompts beside them."""
    file = next(
        (path / name for name in ("validation.tar.xz", "validation_annotations.csv.gz") if (path / name).exists()), path
    )
    try:
        passages = list(_ctro(file) if ".tar" in file.name else _evidence_inference(file))
    except (BadInputError, KeyError, ValueError, csv.Error) as error:
        raise BadInputError(
            f"{path}: cannot be read ({error}). Give the folder of CTRO or Evidence Inference."
        ) from error
    if not passages:
        raise BadInputError(f"{path}: holds no labelled results. Give the folder of CTRO or Evidence Inference.")
    return passages


def _evidence_inference(file: Path) -> Iterator[Passage]:
    prompts = {row["PromptID"]: row for row in gold_rows(file.with_name(file.name.replace("annotations", "prompts")))}
    passages: dict[str, list[Labels]] = defaultdict(list)
    for row in gold_rows(file):
        if row["Valid Reasoning"] == "True" and (prompt := prompts.get(row["PromptID"])):
            labels = Labels(prompt["Outcome"], (prompt["Intervention"], prompt["Comparator"]), has_roles=True)
            passages[row["Annotations"].strip(" .,")].append(labels)
    yield from (Passage(text, labels) for text, labels in passages.items() if text)


def _ctro(file: Path) -> Iterator[Passage]:
    texts = archived_texts(file, ".txt", ".n-triples", ".annodb")
    for name, text in texts.items():
        if name.endswith(".txt"):
            stem = name.removesuffix(".txt")
            yield Passage(
                _respaced(text), list(_differences(texts[f"{stem}_admin.n-triples"], texts[f"{stem}_admin.annodb"]))
            )


def _respaced(text: str) -> str:
    for pattern, replacement in _SPACING:
        text = re.sub(pattern, replacement, text)
    return text


def _differences(triples: str, spans: str) -> Iterator[Labels]:
    graph: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    arm_of = {}
    for subject, link, node, literal in _TRIPLE.findall(triples):
        graph[subject][link].append(node or literal)
        if subject.startswith("Arm_"):
            arm_of[node] = subject
    wordings: dict[str, list[str]] = defaultdict(list)  # how the abstract words each class, and each described endpoint
    for _, kind, _, _, words, *rest in (
        row for row in csv.reader(spans.splitlines()[1:], skipinitialspace=True) if len(row) > 5
    ):
        for key in (kind, *re.findall(r"#((?:EndPointDescription|Drug)_[0-9]+)", " ".join(rest))):
            wordings[key].append(_respaced(words))

    def named(nodes: list[str], *links: str) -> str:
        for link in links:
            nodes = [target for node in nodes for target in graph[node][link]]
        return " ".join(
            name
            for node in nodes
            for name in (
                re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?:EndPointDescription|Drug)?_[0-9]*", " ", node),
                *wordings[node],
                *(() if node in wordings else wordings[re.sub(r"(?:EndPointDescription|Drug)?_[0-9]+$", "", node)]),
            )
        )

    for difference in [links for node, links in graph.items() if node.startswith("DiffBetweenGroups")]:
        sides = [*difference["hasOutcome1"][:1], *difference["hasOutcome2"][:1]]
        values = re.findall(
            r"[0-9]+(?:\.[0-9]+)?",
            _respaced(" ".join(difference["hasDiffGroupAbsValue"] + difference["hasDiffGroupRelValue"])),
        )
        if len(sides) == 2 and all(side in arm_of for side in sides):
            first, second = (named([arm_of[side]], "hasIntervention", "hasMedication", "hasDrug") for side in sides)
            outcome = named(sides, "hasEndpoint", "hasEndoPointDescription")
            yield from (Labels(outcome, (first, second), False, float(value)) for value in values)
