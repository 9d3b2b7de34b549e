"""Damaged records give rows or a refusal, never a fault of ours. FUZZ_ROUNDS and FUZZ_SEED make a longer campaign."""

import bz2
import gzip
import json
import lzma
import os
from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ontology.identifiers import find_identifiers
from ontology.units import read_unit
from ontology.vocabularies import read_vocabulary
from schemas.errors import MedkgError
from schemas.facts import AdverseEvent
from schemas.settings import parse_settings
from tests.conftest import ROOT
from tests.fuzz.mutations import ODD_WORDS, mutated, mutated_text
from tests.fuzz.places import PLACES
from tests.fuzz.reading import cpu_limit, read_whole
from tests.fuzz.seeds import seeds
from tests.jobs.test_ingest import STUDY, tarred, zipped
from tests.records import adverse_events, study

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 20))
SEED = int(os.environ.get("FUZZ_SEED", 0))
_SECONDS = 20  # the first record also compiles the grammars
_FACT_WORDS = "HR OR 95% CI 0.74 1,5 12/100 (12%) P= mg mg/kg daily aspirin placebo nausea versus with age > years Grade A NCT03036124 PMID: 10.1000/a"
_PHRASES = st.lists(st.sampled_from([*_FACT_WORDS.split(), *ODD_WORDS]) | st.text(max_size=3), max_size=25).map(
    " ".join
)
_DRAWS = settings(
    max_examples=5 * ROUNDS, deadline=None, database=None, derandomize=not SEED, suppress_health_check=list(HealthCheck)
)


def _survive(files, rounds, random, catalog, tmp_path):
    """Returns the share that still gave rows, which shows that the mutations reach past the syntax."""
    read = 0
    for _ in range(rounds):
        name, content = random.choice(files)
        (tmp_path / f"last-{name}").write_bytes(content := mutated(name, content, random))
        with cpu_limit(_SECONDS):
            read += any(not isinstance(result, str) for result in read_whole(name, content, catalog))
    return read / rounds


def test_mutated_examples(catalog, tmp_path):
    random = Random(SEED)
    for files in seeds([ROOT / "examples"], random, 10).values():
        assert _survive(files, ROUNDS, random, catalog, tmp_path) > 0.2


@pytest.mark.skipif("FUZZ_ROUNDS" not in os.environ, reason="a campaign; set FUZZ_ROUNDS")
def test_mutated_real_records(shared, catalog, tmp_path):
    random = Random(SEED)
    folders = [
        shared / "sources" / name for name in ("ctgov", "pmc", "pubmed", "spl", "openfda", "devices", "guidelines")
    ]
    for files in seeds(folders, random, 500).values():
        assert _survive(files, ROUNDS, random, catalog, tmp_path) > 0.2


def test_mutated_archives(catalog, tmp_path):
    members = {"a.json": STUDY, "ü" * 60 + "/b.txt": b"Words."}
    tar = tarred(members).rstrip(b"\0") + bytes(1600)
    files = [
        ("a.zip", zipped(members)),
        ("a.tar", tar),
        ("a.gz", gzip.compress(tar, mtime=0)),
        ("a.xz", lzma.compress(STUDY)),
        ("a.bz2", bz2.compress(tar)),
    ]
    assert _survive(files, 10 * ROUNDS, Random(SEED), catalog, tmp_path) > 0.1


@_DRAWS
@given(place=st.sampled_from(sorted(PLACES)), text=_PHRASES)
def test_any_words_in_any_place(catalog, place, text):
    with cpu_limit(_SECONDS):
        assert read_whole(*PLACES[place](text), catalog)


@_DRAWS
@given(text=_PHRASES)
def test_identifiers_and_units_in_any_words(text):
    assert all(0 <= found.start < found.end <= len(text) for found in find_identifiers(text))
    assert read_unit(text) != ""


_VOCABULARIES = {
    "table": "code,family,label,synonyms,parents\nA1,drug,Examplamide,EX-1|Exam,A3\nA3,drug_class,Inhibitors,,\n",
    "atc": "atc_code,atc_name\nA,Alimentary\nA01,Mouth\nA01A,Mouth\n",
    "loinc": 'LOINC_NUM,LONG_COMMON_NAME,CLASSTYPE,STATUS\n"1-8","A test",1,DEPRECATED\n',
    "mesh": "D000001\tHeart Failure\tCardiac Failure\tC14.280\nC000002\tExamplamide\t\t*D000001\n",
    "medic": "# DiseaseName\tDiseaseID\tAltDiseaseIDs\tParentIDs\tSynonyms\nA\tMESH:D1\tOMIM:1\tMESH:C\tB|C\n",
    "sssom": "# a\nsubject_id\tpredicate_id\tobject_id\nMONDO:1\tskos:exactMatch\tMESH:D1\n",
    "obo": 'format-version: 1.2\n\n[Term]\nid: HP:1\nname: A ! b\nsynonym: "B" EXACT []\nis_a: HP:0\nxref: MSH:D1\n',
    "unii": "Name\tTYPE\tUNII\tDisplay Name\nEXAM [INN]\tbn\tABCDE12345\tEXAMPLAMIDE\n",
    "ndc": "PROPRIETARYNAME\tNONPROPRIETARYNAME\tMARKETINGCATEGORYNAME\tSUBSTANCENAME\tPHARM_CLASSES\n"
    "Zyxam\tb\tNDA\tA SODIUM; B\tBiguanide [EPC]\n",
    "icd11": "Foundation URI\tCode\tBlockId\tTitle\tClassKind\tChapterNo\tisLeaf\n\t1A00\t\t- Cholera\tcategory\t01\tTrue\n",
}


@pytest.mark.parametrize("kind", _VOCABULARIES)
def test_mutated_vocabularies(tmp_path, kind):
    random, file = Random(SEED), tmp_path / "vocabulary.txt"
    file.write_text(_VOCABULARIES[kind])
    assert list(read_vocabulary(kind, file, [kind]))
    for _ in range(5 * ROUNDS):
        file.write_bytes(mutated(file.name, _VOCABULARIES[kind].encode(), random))
        try:
            assert all(term.code for term in read_vocabulary(kind, file, [kind]))
        except MedkgError as error:
            assert file.name in str(error)


def test_mutated_settings():
    random = Random(SEED)
    text = "limits: &a {record_mb: 64}\nlicences:\n  held: [atc, !!str b]\nsources:\n  ctgov: {base_url: 'http://a/2026-01-31'}\n"
    for _ in range(5 * ROUNDS):
        try:
            assert parse_settings(mutated_text(text, random).encode(), "medkg.yaml", {}).limits.record_mb >= 1
        except MedkgError as error:
            assert "medkg.yaml" in str(error)


def test_an_event_with_no_words_in_its_row(catalog):
    events = adverse_events(["Drug"], [("", (None, None))])
    (rows,) = read_whole("a.json", json.dumps(study(events=events)), catalog)
    assert [(row.term, row.affected) for row in rows[AdverseEvent]] == [("", None)]


def test_a_label_that_repeats_one_text_a_thousand_times(catalog):
    label = {"set_id": "a", "warnings": ["The same words, long enough to be nested."] * 1000}
    (rows,) = read_whole("a.json", json.dumps(label), catalog)
    assert not isinstance(rows, str)
