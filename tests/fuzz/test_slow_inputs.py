"""Repetitive input takes time in proportion to its size. With FUZZ_ROUNDS, the slow inputs are searched for."""

import gc
import os
import re
import sys
from importlib import import_module

import pytest

from extraction.sentences import split_sentences
from schemas.documents import Block
from schemas.limits import SENTENCE_CHARACTERS
from tests.conftest import ROOT
from tests.fuzz.patterns import slowest_input
from tests.fuzz.places import PLACES, paper, table
from tests.fuzz.reading import cpu_limit, read_whole

campaign = pytest.mark.skipif("FUZZ_ROUNDS" not in os.environ, reason="a campaign; set FUZZ_ROUNDS")
_SECONDS = 10  # each of these once took minutes, and now takes a fraction of a second
_ROWS = table(rows=500)
FOUND = {
    "a column head of nines": lambda: PLACES["column head"]("9." * 60_000),
    "a row head of measures": lambda: PLACES["row head"]("HR 0.7 " * 9000),
    "an arm named in digits": lambda: PLACES["arm"]("1," * 50_000),
    "a tag left open in Markdown": lambda: PLACES["markdown"]("<a " + "=" * 200_000),
    "an endless caption": lambda: paper(grid=_ROWS, caption="Adverse events " * 20_000),
    "an endless title row": lambda: paper(
        grid=_ROWS.replace("<tbody>", f"<tbody><tr><td>{'death ' * 20_000}</td></tr>")
    ),
    "a run of line breaks": lambda: paper(
        "<italic>" + ("<italic>" + "<break/> " * 19_000 + "</italic>") * 4 + "</italic>"
    ),
}


@pytest.mark.parametrize("case", FOUND)
def test_input_that_was_slow_is_read_in_time(catalog, case):
    with cpu_limit(_SECONDS):
        (rows,) = read_whole(*FOUND[case](), catalog)
    assert not isinstance(rows, str)


@pytest.mark.parametrize("unit", ["a", "word ", "one clause; "])
def test_an_endless_sentence_is_cut_and_loses_no_word(unit):
    text = (unit * 30_000).strip()
    sentences = split_sentences(Block("paragraph", "", 0, len(text), text, ""))
    assert max(len(sentence.text) for sentence in sentences) <= SENTENCE_CHARACTERS
    assert ("" if unit == "a" else " ").join(sentence.text for sentence in sentences) == text


def test_the_search_for_slow_patterns_tells_them_from_linear_ones():
    assert slowest_input(re.compile(r"(?:a+)+b"), "match")
    assert not slowest_input(re.compile(r"(?<![0-9])[0-9]++ mg"), "search")


@campaign
def test_what_is_slow_for_a_pattern_is_not_slow_in_a_record(catalog):
    """Most patterns are anchored or see only a short stretch, so each suspect is tried where a user could put it."""
    for folder in ("extraction", "ontology", "retrieval", "jobs"):
        for file in (ROOT / folder).rglob("*.py"):
            import_module(".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"))
    read_whole(*paper(grid=table()), catalog)
    ours = [module for module in list(sys.modules.values()) if str(ROOT) in str(getattr(module, "__file__", ""))]
    held = [value for module in ours for value in vars(module).values()]
    patterns = {each for each in (*held, *gc.get_referents(*held), *re._cache.values()) if isinstance(each, re.Pattern)}
    suspects = {found[:2] for pattern in patterns if (found := slowest_input(pattern, "search"))}
    assert len(patterns) > 500
    for lead, part in sorted(suspects):
        for name, place in PLACES.items():
            print(name, repr(lead), repr(part))
            with cpu_limit(3):
                read_whole(*place(lead + part * (20_000 // len(part)) + "x"), catalog)
