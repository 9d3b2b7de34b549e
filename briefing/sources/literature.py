"""The papers and labels of a topic, one document for each work."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Literal, NamedTuple

from briefing.citations import Citations, document_kind
from briefing.topic import DRUGS, Requirement, Topic
from retrieval.answers.vocabulary import sections
from retrieval.phrasing import plain
from retrieval.rows import Row
from retrieval.snapshot import Snapshot
from schemas.documents import LABEL_SOURCES

PaperKind = Literal["trial report", "review", "protocol", "other paper"]
PaperRelation = Literal["subject", "comparator", "background"]

_RECORDS = frozenset({"ctgov", "gudid", "faers"})
_FULLEST = ("pmc", "dailymed", "pdf")  # sources that hold a whole text with its structure, best first
_TRIAL_RESULTS = re.compile(r"clinical (?:stud|trials? results)", re.IGNORECASE)  # a section without its code
_KINDS: dict[PaperKind, re.Pattern[str]] = {
    "review": re.compile(r"\breview\b|meta-?analys|editorial|\bcomment\b", re.IGNORECASE),
    "protocol": re.compile(r"\bprotocol\b|rationale and design|design and rationale", re.IGNORECASE),
    "trial report": re.compile(r"randomi[sz]ed|randomly|clinical trial|double-blind", re.IGNORECASE),
}
_NO_INDICATION = re.compile(
    r"Limitations? of [Uu]se|\bnot (?:be |been )?(?:indicated|recommended|for |used|studied|evaluated|established)|"
    r"^(?!.*\bindicated\b).*\b(?:e\.g\.|for example)"
)
# The words after a substance's name that make it what another drug acts on or imitates: "sodium–glucose cotransporter".
_ACTED_ON = re.compile(
    r"(?:[-‐–/][a-z]+){0,2}[-‐– ](?:co-?transport|transport|reuptake|channel|receptor|inhibitor|blocker|"
    r"(?:ant)?agonist|analog|bind(?:ing|er)|sparing|sensing|lowering)",
    re.IGNORECASE,
)
_MENTION_COLUMNS = ("start_char", "end_char", "concept_id", "family", "assertion")
# The words before a drug's name in a title that make it no subject of the paper.
_BESIDE = re.compile(
    r"\b(?:(?P<comparator>versus|vs\.?|compared (?:with|to)|than)|add(?:ed|-on|ing)(?: \w+)? to|on top of|"
    r"(?:controlled|treated) (?:on|with|by)|receiving|taking|intolerant to|background(?: of)?) (?:\w+ )?(?:and |or )?$",
    re.IGNORECASE,
)


class Paper(NamedTuple):
    document: Row
    kind: PaperKind
    relation: PaperRelation
    reason: str
    study_ids: list[str]  # the topic's trials that it reports


class Label(NamedTuple):
    document: Row
    is_indicated: bool  # its indications name the topic's condition, if the topic has one
    reason: str


class Naming:
    """Where documents name what a topic asks for."""

    def __init__(self, snapshot: Snapshot, cite: Citations) -> None:
        self._snapshot, self._cite = snapshot, cite
        self._mentions = cache(self._read_mentions)

    def mentions(self, wanted: Requirement) -> dict[str, list[Row]]:
        return self._mentions(wanted.concepts)

    def names(self, wanted: Requirement, doc_id: str, start: int, end: int) -> bool:
        within = (row for row in self.mentions(wanted).get(doc_id, ()) if start <= row["start_char"] < end)
        if any(
            row["family"] != "drug" or not _ACTED_ON.match(self._cite.text(doc_id), row["end_char"]) for row in within
        ):
            return True
        return not wanted.concepts and wanted.is_worded_in(self._cite.text(doc_id)[start:end])

    def names_all(self, required: Iterable[Requirement], doc_id: str, spans: Sequence[Row]) -> bool:
        return all(any(self.names(each, doc_id, s["start_char"], s["end_char"]) for s in spans) for each in required)

    def documents(self, wanted: Requirement, field: str) -> set[str]:
        """Those that may name it: anywhere by its concepts, or in this field by its words."""
        worded = (self._snapshot.chunk_index.with_all(part.words, field) for part in wanted.parts if not part.family)
        return set(self.mentions(wanted)).union(*worded)

    def _read_mentions(self, concepts: frozenset[str]) -> dict[str, list[Row]]:
        found = defaultdict(list)
        for row in self._snapshot.select("mentions", _MENTION_COLUMNS, concept_id=concepts):
            if row["assertion"] != "negated":
                found[row["doc_id"]].append(row)
        return found


def find_papers(snapshot: Snapshot, cite: Citations, naming: Naming, topic: Topic, study_ids: set[str]) -> list[Paper]:
    """Those that report one of the trials, and those whose title names the subject and whose abstract the rest."""
    reported = defaultdict(list)
    for link in snapshot.scan("study_documents", study_id=study_ids, relation="reports"):
        reported[link["doc_id"]].append(link["study_id"])
    subjects = topic.treatments or topic.required
    candidates = set.intersection(*(naming.documents(each, "text") for each in topic.required))
    candidates = {doc_id for doc_id in candidates | set(reported) if doc_id.partition(":")[0] not in _RECORDS}
    papers = []
    for document in one_of_each_work(row for row in cite.load(candidates) if document_kind(row) == "paper"):
        doc_id, title = document["doc_id"], document["title"] or ""
        opening = [{"start_char": 0, "end_char": document["open_end"]}]
        if trials := reported.get(doc_id):
            papers.append(Paper(document, _kind(document, cite), "subject", f"reports {', '.join(trials)}", trials))
        elif (
            any(naming.names(each, doc_id, 0, len(title)) for each in subjects)
            and naming.names_all(topic.required, doc_id, opening)
            and not any(naming.names(each, doc_id, 0, len(title)) for each in topic.excluded)
        ):
            relation = _relation_by_title(naming, topic, document)
            reason = "its title names the topic" if relation == "subject" else f"its title has it as {relation}"
            papers.append(Paper(document, _kind(document, cite), relation, reason, []))
    return sorted(papers, key=lambda paper: (paper.kind != "trial report", -(paper.document["year"] or 0)))


def _relation_by_title(naming: Naming, topic: Topic, document: Row) -> PaperRelation:
    title = document["title"] or ""
    mentions = (row for each in topic.treatments for row in naming.mentions(each).get(document["doc_id"], ()))
    cues = [_BESIDE.search(title[: row["start_char"]]) for row in mentions if row["start_char"] < len(title)]
    if not cues or not all(cues):
        return "subject"
    return "comparator" if cues[0] and cues[0]["comparator"] else "background"


def find_labels(snapshot: Snapshot, cite: Citations, naming: Naming, topic: Topic, tested: set[str]) -> list[Label]:
    """Those of the topic's drugs; or, where it names no treatment, those that are indicated for its condition.

    `tested` has the drugs that its trials link to words which the catalog lacks, such as a development code.
    """
    if topic.treatments:
        drugs = [each for each in topic.treatments if each.family in (*DRUGS, None)]
        names = {name for each in drugs for name in (*each.concepts, *(plain(part.words) for part in each.parts))}
        doc_ids = {row["doc_id"] for row in snapshot.select("label_names", ["names"], names=names | tested)}
    else:
        named = set.intersection(*(naming.documents(each, "text") for each in topic.required))
        named = {doc_id for doc_id in named if doc_id.partition(":")[0] in (*LABEL_SOURCES, "pdf")}
        doc_ids = {row["doc_id"] for row in cite.load(named) if document_kind(row) == "label"}
    conditions = topic.conditions if topic.treatments else topic.required
    wanted = " and ".join(each.name for each in conditions)
    labels = []
    for document in one_of_each_work(cite.load(doc_ids)):
        if naming.names_all(conditions, document["doc_id"], _indicating(cite, document["doc_id"])):
            labels.append(Label(document, True, f"its indications name {wanted}" if wanted else "a label of the drug"))
        elif topic.treatments:
            labels.append(Label(document, False, f"a label of the drug, whose indications do not name {wanted}"))
    return sorted(labels, key=lambda label: (not label.is_indicated, -(label.document["year"] or 0)))


def _indicating(cite: Citations, doc_id: str) -> list[Row]:
    """The indications, without the sentences that limit them or tell what other drugs do."""
    blocks = label_part(cite, doc_id, "indications")
    said = (
        each
        for block in blocks
        for each in (cite.sentences(block) if block["block_type"] == "paragraph" else [cite.block(block)])
    )
    return [
        each | {"end_char": each["start_char"] + limit.start()}
        if (limit := _NO_INDICATION.search(each["quote"]))
        else each
        for each in said
    ]


def label_part(cite: Citations, doc_id: str, part: str) -> list[Row]:
    """The blocks of a part such as `boxed` or `dosage`, with its subsections, which have codes of their own or none."""
    blocks = cite.blocks(doc_id)
    tops = {_top(block) for block in blocks if sections().get(block["section_code"]) == part}
    if part == "studies" and not tops:
        tops = {_top(block) for block in blocks if _TRIAL_RESULTS.search(_top(block))}
    return [block for block in blocks if _top(block) in tops and (_top(block) or block["section_code"] in sections())]


def one_of_each_work(documents: Iterable[Row]) -> list[Row]:
    def worth(document: Row) -> tuple[int, int]:
        fullness = -_FULLEST.index(document["source"]) if document["source"] in _FULLEST else -len(_FULLEST)
        # A label changes, so its newest version counts; a paper is the same wherever it is from.
        return (document["year"] or 0) if document_kind(document) == "label" else 0, fullness

    works: dict[str, Row] = {}
    for document in sorted(documents, key=worth, reverse=True):
        works.setdefault(document["work_id"], document)
    return list(works.values())


def _top(block: Row) -> str:
    return str(block["path"].partition(" > ")[0])


def _kind(document: Row, cite: Citations) -> PaperKind:
    described = " ".join([document["title"] or "", *document["document_types"]])
    if kind := next((kind for kind, cue in _KINDS.items() if cue.search(described)), None):
        return kind
    is_trial = re.search(r"\btrial\b", described, re.IGNORECASE) or _KINDS["trial report"].search(
        cite.text(document["doc_id"]), 0, document["open_end"]
    )
    return "trial report" if is_trial else "other paper"
