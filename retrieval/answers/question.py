"""A question as topics, which `data/topics.tsv` knows, and terms, which are all its other words of substance."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ontology.catalog import Catalog
from ontology.licences import may_see, redacted
from ontology.linking.candidates import ranked_candidates
from ontology.word_lists import english_words
from retrieval.access import Access
from retrieval.answers.patients import Patient, patient_in
from retrieval.answers.vocabulary import Synonyms, Topic, stems, synonyms, topics
from retrieval.phrasing import TOKEN, fillers, lower_case, plain
from schemas.concepts import FINDINGS, Concept, Family

Span = tuple[int, int]

_LONGEST_NAME = 5  # words
_SHORTEST_SYNONYM = 4  # letters; vocabularies list abbreviations that mean something else in a label
_BARE_QUESTION = re.compile(r"(?:what(?: is| are|['’]?s) |why |tell me about )?[_\W]+")
_MOST_PARTS = 4
_LEAST_BRANDS = 3
_NAMED_FAMILIES = FINDINGS | {"drug", "drug_class"}
_BEFORE_OBJECT = re.compile(
    r"\b(?:with|for|in|on|of|causes?|contains?|get|got|had|have|to|an?|the|any) +(?:\w+-\w+ )?$"
)
_SETTING = re.compile(r"(?<!change )(?<!reduction )(?<!ratio )(?<!hr )\b(?:in|for|among)\b(?!.*\bon\b)")
_JOINT = re.compile(r",? and (?:also )?|[,;?] ")
_BETWEEN_GROUPS = re.compile(r"(?:,? (?:and|or)|,) (?:in |during |while |for )?|/")


class Term(NamedTuple):
    words: str
    same: tuple[str, ...]  # as stems
    wider: tuple[str, ...] = ()
    family: Family | None = None  # of the concept that it names
    is_object: bool = False  # follows "with", "for" or the like
    is_setting: bool = False  # stands in "in adults with heart failure", so it may describe a trial and not its outcome

    @property
    def is_named(self) -> bool:
        """A drug or a finding: a text that lacks it speaks of something else."""
        return self.family in _NAMED_FAMILIES

    @property
    def is_specific(self) -> bool:
        return self.is_named or not english_words().issuperset(plain(self.words).split())

    def found_in(self, stemmed: str) -> float:
        if any(phrase in stemmed for phrase in self.same):
            return 1.0 if self.same[0] in stemmed else 0.9
        if len(words := self.same[0].split()) > 1 and all(f" {word} " in stemmed for word in words):
            return 0.6  # gastric or esophageal cancer
        return 0.7 if any(phrase in stemmed for phrase in self.wider) else 0.0


class Question(NamedTuple):
    text: str  # with "drug" for the name of its subject
    topics: tuple[Topic, ...]
    terms: tuple[Term, ...]
    patient: Patient | None

    def asks(self, *names: str) -> bool:
        return any(topic.name in names for topic in self.topics)


def read_question(
    text: str, subject: Sequence[Span], catalog: Catalog, access: Access, known: Sequence[Topic]
) -> Question:
    """`subject` is where the text names the drug or trial whose documents will be read."""
    rest = _blanked(lower_case(text), subject)
    asked, spans = [], list[Span]()
    # "QT interval" asks for no dosing interval, and "response rate" for no incidence.
    phrases = [span for span, term in _terms(text, rest, catalog, access) if " " in term.words or term.family == "drug"]
    for topic in known:
        taken = spans + phrases if topic.kind == "hint" else spans
        found = [match.span() for match in re.finditer(topic.asked, rest)]
        if found := [(start, end) for start, end in found if not any(a < end and start < b for a, b in taken)]:
            asked.append(topic)
            spans += found
    if patient := patient_in(rest):
        spans.append(patient.span)
    terms = {term.same: term for _, term in _terms(text, _blanked(rest, spans), catalog, access)}
    if not asked and not terms and _BARE_QUESTION.fullmatch(rest):  # "What is warfarin?"
        asked = [topic for topic in known if topic.name == "indications"]
    return Question(renamed(text, subject, "drug"), tuple(asked), tuple(terms.values()), patient)


def parts_of(text: str, subject: Sequence[Span]) -> list[list[Span]]:
    """For "the dose and the half-life", each part as the spans to leave out. Mostly there is one part."""
    lower = _blanked(lower_case(text), subject)
    cuts = [0, *(joint.end() for joint in _JOINT.finditer(lower)), len(lower)]
    asking = []
    for start, end in pairwise(cuts):
        first = next(
            (topic for topic in topics() if topic.kind != "group" and re.search(topic.asked, lower[start:end])), None
        )
        if first and (first.kind != "hint" or first.name in ("dose", "starting dose", "side effects", "interactions")):
            asking.append(start)
    if len(asking) < 2:
        return _parts_by_group(lower)
    edges = [0, *asking[1:_MOST_PARTS], len(lower)]
    return [[(0, start), (end, len(lower))] for start, end in pairwise(edges)]


def _parts_by_group(lower: str) -> list[list[Span]]:
    """ "In pregnancy and breastfeeding" asks the same of each, and different sections answer."""
    groups = sorted(
        found.span() for topic in topics() if topic.kind == "group" and (found := re.search(topic.asked, lower))
    )
    if len(groups) < 2 or not all(
        _BETWEEN_GROUPS.fullmatch(lower[end:start]) for (_, end), (start, _) in pairwise(groups)
    ):
        return [[]]
    return [[(groups[0][0], start), (end, groups[-1][1])] for start, end in groups[:_MOST_PARTS]]


def concept_named(words: str, catalog: Catalog, access: Access) -> Concept | None:
    for candidate in ranked_candidates(words, catalog, in_prose=True):
        if any(may_see(vocabulary, access.vocabularies) for vocabulary in candidate.vocabularies):
            return redacted(candidate.concept, access.vocabularies)
    return None


def is_medicine(concept: Concept, name: str) -> bool:
    """Water and gold are substances too. An everyday word is a drug if it is the name of one that is sold as such."""
    if concept.family != "drug" or not english_words().issuperset(name.split()):
        return concept.family == "drug"
    return name in plain(concept.label) and sum(each.kind == "brand" for each in concept.synonyms) >= _LEAST_BRANDS


def _terms(text: str, rest: str, catalog: Catalog, access: Access) -> Iterator[tuple[Span, Term]]:
    tokens = list(TOKEN.finditer(rest))
    at = 0
    while at < len(tokens):
        for last in reversed(range(at, min(at + _LONGEST_NAME, len(tokens)))):
            start, end = tokens[at].start(), tokens[last].end()
            if "_" not in rest[start:end] and (term := _term(text[start:end], last == at, catalog, access)):
                before = lower_case(text[:start])
                yield (
                    (start, end),
                    term._replace(
                        is_object=bool(_BEFORE_OBJECT.search(before)), is_setting=bool(_SETTING.search(before))
                    ),
                )
                at = last
                break
        at += 1


def _term(words: str, is_single: bool, catalog: Catalog, access: Access) -> Term | None:
    key = plain(words)
    listed = synonyms().get(key)
    if not listed and (not key or key.split()[0] in fillers() or key.split()[-1] in fillers()):
        return None
    concept = concept_named(words, catalog, access)
    if concept and concept.family not in _NAMED_FAMILIES | {"lab"}:
        concept = None
    if not (listed or concept or is_single):
        return None
    same, wider = listed or (concept and synonyms().get(plain(concept.label))) or Synonyms((), ())
    names = [
        name.text
        for name in (concept.synonyms if concept else ())
        if name.kind not in ("related", "systematic", "code")
        if not (concept and concept.family == "drug" and name.text.lower() in english_words() and name.kind != "label")
        if len(name.text) >= _SHORTEST_SYNONYM or (name.text.isupper() and len(name.text) == 3)
    ]
    phrases = tuple(phrase for phrase in dict.fromkeys([stems(words), *same, *map(stems, names)]) if phrase.strip())
    is_everyday = concept and concept.family == "drug" and not (listed or is_medicine(concept, key))
    return Term(words, phrases, wider, concept.family if concept and not is_everyday else None) if phrases else None


def _blanked(text: str, spans: Sequence[Span]) -> str:
    for start, end in spans:
        text = f"{text[:start]}{'_' * (end - start)}{text[end:]}"
    return text


def renamed(text: str, subject: Sequence[Span], name: str) -> str:
    return re.sub("_+", name, _blanked(text, subject))
