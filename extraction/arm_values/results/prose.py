"""Per-arm results from prose, where one clause states the outcome, and each value with its arm."""

import re
from collections.abc import Iterator

from extraction.arm_values.forms import form_of, without_form
from extraction.arm_values.headings import is_comparison
from extraction.arm_values.results.statistics import result_of
from extraction.arm_values.sections import HARMS, states_plans
from extraction.arm_values.sentence_arms import COMPARED, named_arms
from extraction.arm_values.series import Series, series_in
from extraction.attribution import attributed
from extraction.label_sections import CLINICAL_STUDIES
from extraction.reading import Reading
from extraction.sentences import Sentence
from schemas.facts import ArmResult
from schemas.identity import digest

_VERB = re.compile(
    r" (?:(?:had )?occurred in|developed in"
    r"|(?:was|were) (?:achieved|observed|reported|seen|reached|attained|met) (?:in|by)|was|were)"
    r" (?:a total of )?"
)
_ADVERB = re.compile(r" (?:was|were|occurred) (?:also )?(?:statistically )?(?:significantly |slightly |markedly )?$")
_ACHIEVED = re.compile(
    r",? (?P<verb>had|achieved|experienced|developed|reached|died)\b ?(?P<outcome>[^,;:()]{0,120}?)(?= ?\(|[.;]$|;)"
)
# "At 12 weeks, …"
_WHEN = re.compile(
    r"(?:at|after|by|during|over|within) [^,]{0,50}\b(?:hours?|days?|weeks?|months?|years?|follow-up)\b[^,]{0,20}, ",
    re.IGNORECASE,
)
_OPENING = re.compile(
    r"(?:(?:results|findings): |(?:however|overall|similarly|in addition|moreover|furthermore|in total|also), )?",
    re.IGNORECASE,
)
# A subject that holds one of these is more than one clause, or names no outcome.
_NO_OUTCOME = re.compile(
    r"[;:]|, |\b(?:exposure|duration of (?:treatment|therapy)|education|was|were|had|that|which|there|this|these|it"
    r"|they|we|respectively|although|whereas|while|but|age[ds]?|baseline|prior(?! to)"
    r"|follow-up (?:time|period|duration)|(?:median|mean|of) follow-up|groups?|arms?|value|figures?|corresponding)\b",
    re.IGNORECASE,
)
_POPULATION = re.compile(r"(?:in|among|for) (?P<population>[^,]{3,100}), ", re.IGNORECASE)
_ARTICLE = re.compile(r"(?:the|an?) ", re.IGNORECASE)
_SIDE_BY_SIDE = re.compile(r"\b(?:groups?|arms?|placebo|vs|versus|compared|than)\b")
_TWO_NUMBERS = re.compile(r"[0-9][^0-9]++[0-9]")
_LONGEST_OUTCOME = 150  # characters
_LONGEST_SENTENCE = 1000


def prose_results(reading: Reading) -> Iterator[ArmResult]:
    from_label = reading.document.is_label
    if not from_label and not any(word in reading.document.text for word in ("andomi", "placebo", "trial")):
        return
    for block in reading.blocks:
        if block.block_type not in ("paragraph", "list_item") or (
            from_label and block.section_code != CLINICAL_STUDIES
        ):
            continue
        if not states_plans(block.path) and _may_compare(block.text):
            for sentence in reading.sentences(block):
                if len(sentence.text) <= _LONGEST_SENTENCE and _may_compare(sentence.text):
                    yield from _sentence_results(reading, sentence)


def _may_compare(text: str) -> bool:
    return bool(_TWO_NUMBERS.search(text) and _SIDE_BY_SIDE.search(text))


def _sentence_results(reading: Reading, sentence: Sentence) -> Iterator[ArmResult]:
    text = sentence.text
    series = next((series for series in series_in(text) if len(series.items) > 1), None)
    if not series or HARMS.search(text, 0, series.start):
        return
    arms = named_arms(reading, sentence, series)
    if not all(arms) or len(set(arms)) < len(arms):
        return
    opening = _OPENING.match(text)
    start = opening.end() if opening else 0
    when = _WHEN.match(text, start, series.start)
    among = _POPULATION.match(text, when.end() if when else start, series.start)
    start = among.end() if among else when.end() if when else start
    subject = _subject(text, start, series)
    if not subject or len(subject) > _LONGEST_OUTCOME or _NO_OUTCOME.search(subject) or is_comparison(subject):
        return
    form = form_of(subject)._replace(share=None)
    results = [result_of(item.printed, [form], [], None) for item in series.items]
    units = {item.unit for item in series.items} - {None}
    outcome = subject[article.end() :] if (article := _ARTICLE.match(subject)) else subject
    if not all(results) or len(units) > 1 or not without_form(outcome):
        return
    for item, arm, result in zip(series.items, arms, results, strict=True):
        if result:
            row = ArmResult(
                **reading.cite(sentence.block, sentence.start, sentence.end, "result", outcome, arm, item.text),
                **result.columns,
                flags=result.flags,
                outcome_id=digest(reading.document.doc_id, sentence.block.locator, outcome),
                outcome=outcome,
                time_frame=when[0].rstrip(", ") if when else None,
                population=among["population"] if among else None,
                arm=arm,
                unit=result.unit or next(iter(units), None),
                cell_text=item.text,
            )
            yield attributed(row, reading.document, sentence, series.start)


def _subject(text: str, start: int, series: Series) -> str | None:
    before = text[start : series.start]
    if not before.strip() or before.lower() == "a total of ":
        achieved = _ACHIEVED.match(text, series.end)
        return achieved and (achieved["verb"] if achieved["verb"] == "died" else achieved["outcome"])
    if (verb := _VERB.search(before)) and verb.end() == len(before):
        return before[: verb.start()]
    compared = COMPARED.search(before)
    if (
        compared
        and before[compared.end() :].strip() in ("(", "[")
        and (adverb := _ADVERB.search(before, 0, compared.start()))
    ):
        return before[: adverb.start()]
    return None
