"""Adverse events from prose: rates beside a reaction's name, and in a label the names alone."""

import re
from collections.abc import Iterator, Sequence

from extraction.arm_values.events.unquantified import is_background, stated_reactions, treated_conditions
from extraction.arm_values.events.wording import is_aggregate, numbers_of, qualifier, seriousness
from extraction.arm_values.headings import GRADE
from extraction.arm_values.reactions import Reaction, reactions_in
from extraction.arm_values.sections import HARMS, states_plans
from extraction.arm_values.sentence_arms import named_arms
from extraction.arm_values.series import Series, series_in
from extraction.arm_values.shares import proportion
from extraction.arm_values.terms import link_term
from extraction.attribution import attributed
from extraction.label_sections import SAFETY_SECTIONS
from extraction.patterns import lowered
from extraction.reading import Reading
from extraction.sentences import Sentence
from ontology.catalog import Catalog
from ontology.words import name_key
from schemas.facts import AdverseEvent

_TOTAL = re.compile(
    r"\b(?:(?:serious|fatal|severe|treatment[- ‐](?:emergent|related)|drug[- ‐]related) ){0,2}"
    r"(?:adverse (?:reactions?|events?)|(?-i:(?:TE|S)?AEs))\b",
    re.IGNORECASE,
)
_SHORT_FORM = r"(?: \([A-Za-z]{2,6}\))?"
_OCCURRED = re.compile(
    rf"{_SHORT_FORM} (?:occurred|developed|(?:was|were) (?:reported|observed|seen|noted|experienced)) (?:in|by) "
)
_BRACKET = re.compile(rf"{_SHORT_FORM} ?[(\[]")
_CLOSES = re.compile(r"(?:,? (?:respectively|each))?(?:[)\]]|[;,] ?[pP] ?[<=>])")
_WAS = re.compile(rf"{_SHORT_FORM} (?:was|were) ")
_INCIDENCE = re.compile(r"\b(?:incidence|rate|frequency)(?: rates?)? of $", re.IGNORECASE)
_EXPERIENCED = re.compile(r" (?:experienced|developed|reported) (?:an? )?")
# What stands before a term and narrows it: "Grade 3 or 4", "severe"
_DEGREE = re.compile(
    rf"(?:(?P<grade>{GRADE.pattern}|severe|moderate|mild)\)?|(?P<serious>serious)|(?P<fatal>fatal)) $", re.IGNORECASE
)
# After anything else the term may be only the end of what the rate counts: "due to nausea", "nausea or rash".
_NAME_OPENS = re.compile(
    r"(?:^|[,;:.)•] |\b(?:and|were|was|are|is|being|included?|including|such as|namely|that|develop|experienced?"
    r"|common|frequent) )$"
)
_ANOTHER_MEASURE = re.compile(r"\b(?:of|to|for|from|or|with|the|an?) $|[/‐-]$", re.IGNORECASE)
_TELLS_OF_EVENTS = re.compile(
    r"reaction|event|occur|report|observ|frequen|incidence|abnormalit|toxicit|experienc|develop"
)
_OUTCOME_WORD = re.compile(r"fatal|died", re.IGNORECASE)  # "including fatal (0.1%)" is of the reaction named before
_LIST_OPENS = re.compile(r"\b(?:were|was|included?|including|are|consisted of)\b|:")
_NOT_INCIDENCE = re.compile(
    r"\b(?:baseline|history|median age|co-?morbid|enrolled patients|resolved|recurrence|of (?:these|those|whom))\b"
)
_ANIMALS = re.compile(r"\b(?:animals?|rats?|mice|rabbits?|monkeys?|dogs?)\b")
_PROSE = ("paragraph", "list_item", "heading", "footnote")
_LOOK_BACK = 40  # characters
_LONGEST_SENTENCE = 3000  # characters; in more, what a number belongs to is past telling


def prose_events(reading: Reading, catalog: Catalog) -> Iterator[AdverseEvent]:
    if reading.document.is_label:
        yield from _label_events(reading, catalog)
        return
    for block in reading.blocks:
        if block.block_type in _PROSE and "%" in block.text and not states_plans(block.path):
            is_on_harms = HARMS.search(block.path.rpartition(">")[2]) and "efficacy" not in block.path.lower()
            if is_on_harms or HARMS.search(block.text):
                for sentence in reading.sentences(block):
                    if "%" in sentence.text and (is_on_harms or HARMS.search(sentence.text)):
                        yield from _rates(reading, sentence, reactions_in(reading, sentence), catalog)


def _label_events(reading: Reading, catalog: Catalog) -> Iterator[AdverseEvent]:
    blocks = [block for block in reading.blocks if block.section_code in SAFETY_SECTIONS and block.block_type in _PROSE]
    found = [[(sentence, reactions_in(reading, sentence)) for sentence in reading.sentences(block)] for block in blocks]
    treated = treated_conditions(reading, [pair for pairs in found for pair in pairs])
    lead_in = ""
    for block, pairs in zip(blocks, found, strict=True):
        rates = [
            row
            for sentence, reactions in pairs
            if "%" in sentence.text
            for row in _rates(reading, sentence, reactions, catalog)
        ]
        yield from rates
        is_item = block.block_type == "list_item"
        yield from _names(reading, pairs, lead_in * is_item, treated | {name_key(row.term) for row in rates}, catalog)
        if not is_item:
            lead_in = pairs[-1][0].text if pairs and block.text.endswith(":") else ""


def _names(
    reading: Reading, pairs: Sequence[tuple[Sentence, list[Reaction]]], lead_in: str, seen: set[int], catalog: Catalog
) -> Iterator[AdverseEvent]:
    for sentence, reactions in pairs:
        if not (new := [reaction for reaction in reactions if reaction.key not in seen]):
            continue
        notes = "in animals" if _ANIMALS.search(lowered(sentence.text)) else None
        for reaction in stated_reactions(sentence, new, lead_in):
            term = reaction.name
            if reaction.key not in seen:
                seen.add(reaction.key)
                concept_id, codes = link_term(term, catalog)
                cited = reading.cite(sentence.block, sentence.start, sentence.end, "reaction", term)
                yield AdverseEvent(**cited, term=term, concept_id=concept_id, codes=codes, notes=notes)


def _rates(
    reading: Reading, sentence: Sentence, reactions: Sequence[Reaction], catalog: Catalog
) -> Iterator[AdverseEvent]:
    text, low = sentence.text, lowered(sentence.text)
    if len(text) > _LONGEST_SENTENCE or not _TELLS_OF_EVENTS.search(low) or _NOT_INCIDENCE.search(low):
        return
    names = sorted([*reactions, *(Reaction(*found.span(), found[0]) for found in _TOTAL.finditer(text))])
    is_graded = False
    for series in series_in(text) if names else ():
        if (
            not (reaction := _reaction_of(text, series, names))
            or reaction.is_shared
            or _OUTCOME_WORD.fullmatch(text, reaction.start, reaction.end)
        ):
            continue
        shares = [proportion(item.printed, None, None) for item in series.items]
        if not all(share and (share.percent or share.size) for share in shares) or any(
            item.unit for item in series.items
        ):
            continue
        term = reaction.name
        degree = _DEGREE.search(text, max(reaction.start - _LOOK_BACK, 0), reaction.start)
        lead_in = _lead_in(text, reaction)
        grades = GRADE.findall(lead_in)
        grade = (degree and degree["grade"]) or (grades[0] if len(grades) == 1 else None)
        if is_graded and not grade:
            continue  # in "Grade 3 anemia (9%) and rash (2%)" the grade may or may not reach the rash
        is_graded |= bool(degree and degree["grade"])
        concept_id, codes = link_term(term, catalog)
        for item, arm, share in zip(series.items, named_arms(reading, sentence, series), shares, strict=True):
            if share:
                row = AdverseEvent(
                    **reading.cite(sentence.block, sentence.start, sentence.end, "event", term, arm, grade, item.text),
                    **numbers_of(share),
                    flags=share.flags,
                    term=term,
                    arm=arm,
                    grade=grade,
                    serious=seriousness(term, degree[0] if degree else "", lead_in),
                    is_aggregate=is_aggregate(term),
                    cell_text=item.text,
                    concept_id=concept_id,
                    codes=codes,
                    notes=(degree and degree["fatal"]) or qualifier(lead_in),
                )
                yield attributed(row, reading.document, sentence, series.start)


def _lead_in(text: str, reaction: Reaction) -> str:
    """What opens the list: "Serious reactions were pneumonia (3%) and …" says so of every term in it."""
    openings = list(_LIST_OPENS.finditer(text, 0, reaction.start))
    before = text[: openings[-1].start()] if openings else ""
    clause = before.rpartition(";")[2]
    return clause if HARMS.search(clause) else before  # "…; the most common were" still speaks of the clause before


def _reaction_of(text: str, series: Series, names: Sequence[Reaction]) -> Reaction | None:
    """The reaction whose rate the series is, by the words between them."""
    if series.items[0].printed.lead.operator in (">", ">="):
        return None  # a threshold for listing
    before = next((name for name in reversed(names) if name.end <= series.start), None)
    if before and not is_background(lowered(text), before):
        degree = _DEGREE.search(text, max(before.start - _LOOK_BACK, 0), before.start)
        lead = text[: degree.start() if degree else before.start][-_LOOK_BACK:]
        is_incidence = _INCIDENCE.search(lead) is not None
        # A capital opens a sentence that a title has run into.
        is_capital = text[degree.start() if degree else before.start].isupper() and not before.name.isupper()
        is_whole = _NAME_OPENS.search(lead) or (
            is_capital and not _TOTAL.fullmatch(before.name) and not _ANOTHER_MEASURE.search(lead)
        )
        if _BRACKET.fullmatch(text, before.end, series.start):
            return (
                before if is_whole and _CLOSES.match(text, series.end) and not _TOTAL.fullmatch(before.name) else None
            )
        if _OCCURRED.fullmatch(text, before.end, series.start):
            return before if is_whole and not lead.endswith(" and ") else None
        if is_incidence and _WAS.fullmatch(text, before.end, series.start):
            return before
    after = next((name for name in names if name.start >= series.end), None)
    if after and (verb := _EXPERIENCED.match(text, series.end)):
        is_next = verb.end() == after.start or _DEGREE.fullmatch(text, verb.end(), after.start)
        return after if is_next and text[after.end : after.end + 1] in (".", ";", "") else None
    return None
