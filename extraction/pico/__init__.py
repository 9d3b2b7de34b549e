"""Population, intervention, comparator and outcome from prose."""

from collections.abc import Iterator

from extraction.pico.clinical import is_clinical_study, is_trial
from extraction.pico.elements import treatment_names
from extraction.pico.passages import passages
from extraction.pico.sentences import read_sentence
from extraction.pico.spans import sentence_spans
from extraction.reading import Reading
from schemas.pico import Pico

_SOURCES = ("pubmed", "pmc", "pdf", "text")


def pico(reading: Reading) -> Iterator[Pico]:
    if reading.document.source not in _SOURCES or not is_clinical_study(reading):
        return
    of_trial = is_trial(reading)
    sentences = [read_sentence(passage, reading, of_trial) for passage in passages(reading)]
    named = {word for sentence in sentences for word in treatment_names(sentence)}
    for sentence in sentences:
        for span, element in sentence_spans(sentence, named):
            start, end = sentence.words.offsets(span)
            says = "pico", element, reading.document.text[start:end]
            yield Pico(**reading.cite(sentence.passage.block, start, end, *says), element=element)
