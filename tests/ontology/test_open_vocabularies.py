import gzip
import lzma

import pytest

from ontology.merge import Vocabulary, merge
from ontology.vocabularies import medic, mesh, ndc, obo, sssom, unii
from schemas.concepts import Name
from schemas.errors import BadInputError

FILES = [
    (obo, "doid/DO_cancer_slim.obo.gz"),
    (obo, "doid/DO_cancer_slim.json.gz"),
    (sssom, "mondo/mondo_exactmatch_mesh.sssom.tsv.gz"),
    (medic, "medic/CTD_diseases.tsv.gz"),
    (mesh, "mesh/desc2015-excerpt.xml"),
    (mesh, "mesh/descriptors.tsv.xz"),
    (unii, "unii/UNII_Names.txt.xz"),
    (ndc, "fda-ndc/product.txt.xz"),
]


def terms(loader, path):
    return {term.code: term for term in loader.read(path)}


def start_of(path, size):
    with {".gz": gzip.open, ".xz": lzma.open}.get(path.suffix, open)(path, "rb") as stream:
        return stream.read(size)


def test_hpo(shared):
    hpo = terms(obo, shared / "vocab/hpo/hp.obo.xz")
    failure = hpo["HP:0001635"]
    assert (failure.label, failure.family, failure.parents) == (
        "Congestive heart failure",
        "phenotype",
        ("HP:0011025",),
    )
    assert Name("CHF", "abbreviation") in failure.synonyms
    assert "SNOMEDCT:42343007" in failure.cross_references
    assert failure.same_as == ()
    assert (hpo["HP:0006686"].retired, hpo["HP:0006686"].replaced_by) == (True, "HP:0001635")


def test_mondo_maps_only_equivalents_and_drops_broader_names(shared):
    tumour, plectin = obo.read(shared / "vocab/mondo/mondo-excerpt.obo")
    assert "ORPHANET:353356" in tumour.same_as
    assert "ICD10CM:D31.2" in tumour.cross_references
    assert [name.text for name in plectin.synonyms] == ["qualitative or quantitative defects of plectin"]


def test_obo_and_its_json_agree(shared):
    text, graphs = (terms(obo, shared / f"vocab/doid/DO_cancer_slim.{form}.gz") for form in ("obo", "json"))
    assert text.keys() == graphs.keys()
    assert text["DOID:0001816"].label == graphs["DOID:0001816"].label == "angiosarcoma"
    assert text["DOID:0001816"].parents == graphs["DOID:0001816"].parents


def test_obo_cut_between_terms(tmp_path):
    (path := tmp_path / "cut.obo").write_text("format-version: 1.2\n\n[Term]\nid: HP:1\nname: a\nis_a: HP:9\n")
    with pytest.raises(BadInputError, match="before the parent term HP:9"):
        list(obo.read(path))


def test_sssom_keeps_exact_mappings(tmp_path):
    (path := tmp_path / "map.tsv").write_text(
        "# licence\nsubject_id\tpredicate_id\tobject_id\tpredicate_modifier\n"
        "MONDO:1\tskos:exactMatch\tmesh:D1\t\nMONDO:2\tskos:broadMatch\tmesh:D2\t\nMONDO:3\tskos:exactMatch\tmesh:D3\tNot\n"
    )
    assert [(term.code, term.same_as) for term in sssom.read(path)] == [("MONDO:1", ("MESH:D1",))]


def test_mesh_xml(shared, tmp_path):
    # The excerpt itself stops in the middle of a record.
    records = (shared / "vocab/mesh/desc2015-excerpt.xml").read_text().rpartition("</DescriptorRecord>")[0]
    (whole := tmp_path / "desc.xml").write_text(f"{records}</DescriptorRecord></DescriptorRecordSet>")
    calcimycin = terms(mesh, whole)["MESH:D000001"]
    assert (calcimycin.family, calcimycin.same_as) == ("drug", ("UNII:37H9VM9WZL",))
    assert "MESH:D000900" in calcimycin.parents
    (path := tmp_path / "supp.xml").write_text(
        '<SupplementalRecordSet><SupplementalRecord SCRClass="3"><SupplementalRecordUI>C000001</SupplementalRecordUI>'
        "<SupplementalRecordName><String>Rare ataxia</String></SupplementalRecordName><HeadingMappedToList>"
        "<HeadingMappedTo><DescriptorReferredTo><DescriptorUI>*D001259</DescriptorUI></DescriptorReferredTo>"
        "</HeadingMappedTo></HeadingMappedToList></SupplementalRecord></SupplementalRecordSet>"
    )
    assert [(term.family, term.parents) for term in mesh.read(path)] == [("condition", ("MESH:D001259",))]


def test_mesh_tree_puts_no_drug_under_another(shared):
    headings = terms(mesh, shared / "vocab/mesh/descriptors.tsv.xz")
    assert headings["MESH:D054144"].parents == ("MESH:D006333",)
    assert headings["MESH:D000077203"].family == "drug_class"
    assert {headings[code].family for code in headings["MESH:D019821"].parents} == {"drug_class"}  # simvastatin


def test_medic(shared):
    diseases = terms(medic, shared / "vocab/medic/CTD_diseases.tsv.gz")
    assert len(diseases) == 11864
    assert diseases["MESH:C537805"].same_as == ("OMIM:264300",)


def test_unii_leaves_out_the_brands_of_combinations(tmp_path):
    names = [("BI-10773", "cd"), ("EMPAGLIFLOZIN [INN]", "cn"), ("GLYXAMBI COMPONENT EMPAGLIFLOZIN", "bn")]
    rows = "".join(f"{name}\t{kind}\tHDC1R2M35U\tEMPAGLIFLOZIN\n" for name, kind in [*names, ("JARDIANCE", "bn")])
    (path := tmp_path / "UNII_Names.txt").write_text(f"Name\tTYPE\tUNII\tDisplay Name\n{rows}")
    (term,) = unii.read(path)
    assert (term.label, term.synonyms) == ("empagliflozin", (Name("BI-10773", "code"), Name("Jardiance", "brand")))


def test_ndc_keeps_a_combinations_brand_and_classes_from_its_ingredients(shared):
    concepts = {c.label: c for c in merge([Vocabulary("ndc", ndc.read(shared / "vocab/fda-ndc/product.txt.xz"))])}
    sglt2 = "EPC:sodium-glucose_cotransporter_2_inhibitor"
    assert sglt2 in concepts["empagliflozin"].ancestors
    assert sglt2 in concepts["empagliflozin/linagliptin"].ancestors
    assert sglt2 not in concepts["linagliptin"].ancestors
    assert [name.text for name in concepts["linagliptin"].synonyms] == ["linagliptin", "Tradjenta"]
    assert "Glyxambi" in [name.text for name in concepts["empagliflozin/linagliptin"].synonyms]


@pytest.mark.parametrize(("loader", "name"), FILES)
def test_a_file_cut_short_is_refused(shared, tmp_path, loader, name):
    (path := tmp_path / "partial").write_bytes(start_of(shared / "vocab" / name, 20_000).rstrip()[:-1])
    with pytest.raises(BadInputError, match="partial: cut short"):
        list(loader.read(path))


@pytest.mark.parametrize("loader", [obo, sssom, medic, mesh, unii, ndc])
@pytest.mark.parametrize("content", [b"", b"code,label\n1,a\n", b"<html><p>Not found</p></html>\n", b'{"a": 1}\n'])
def test_a_file_of_another_kind_is_refused(tmp_path, loader, content):
    (path := tmp_path / "other").write_bytes(content)
    with pytest.raises(BadInputError, match="other: wrong kind"):
        list(loader.read(path))
