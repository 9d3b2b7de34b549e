import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from ontology.licences import LicenceError, licence_of, may_see
from ontology.vocabularies import KINDS, read_vocabulary
from schemas.errors import BadInputError, UsageError


def test_each_kind_has_a_loader_and_a_licence():
    for kind, (loader, _) in KINDS.items():
        assert callable(import_module(f"ontology.vocabularies.{loader}").read)
        assert licence_of(kind) != licence_of("unlisted")
    assert {kind for kind in KINDS if licence_of(kind).restricted} == {"atc", "meddra", "snomed", "umls"}


@pytest.mark.parametrize("kind", ["atc", "meddra", "snomed", "umls"])
def test_a_restricted_kind_is_refused_before_its_file_is_opened(tmp_path, kind):
    with pytest.raises(LicenceError, match=f"add {kind} to the list in the setting licences.held"):
        read_vocabulary(kind, tmp_path / "absent", set(KINDS) - {kind})


def test_text_leaves_only_for_the_entitled():
    assert may_see("mesh", [])
    assert may_see("medkg", [])
    assert may_see("snomed", ["snomed"])
    assert not may_see("snomed", ["umls"])
    assert not may_see("snomed", "not snomed")
    assert not may_see("unlisted", list(KINDS))


def test_an_unknown_kind_lists_the_known(tmp_path):
    with pytest.raises(UsageError, match="Use one of atc, ctcae"):
        read_vocabulary("icd10", tmp_path, [])


def test_a_file_without_terms_is_refused(tmp_path):
    (tmp_path / "empty.csv").write_text("code,family,label\n")
    with pytest.raises(BadInputError, match="holds no table terms"):
        list(read_vocabulary("table", tmp_path / "empty.csv", []))


def test_one_ontology_is_not_taken_for_another(tmp_path):
    path = tmp_path / "terms.obo"
    path.write_text("format-version: 1.2\nontology: hp\n\n[Term]\nid: HP:0000001\nname: Zorbing\n\n")
    assert [term.code for term in read_vocabulary("hpo", path, [])] == ["HP:0000001"]
    with pytest.raises(BadInputError, match="wrong kind of file: only 0 of its 1 codes start with MONDO:"):
        list(read_vocabulary("mondo", path, []))


def test_imports_stay_light():
    script = (
        "import sys, ontology.vocabularies, ontology.units; ontology.units.read_unit('mg/dL');"
        "print(sorted({'lxml', 'pint', 'ucumvert', 'python_calamine'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[2], text=True) == "[]\n"
