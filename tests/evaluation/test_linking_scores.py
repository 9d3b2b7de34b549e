import pytest

from evaluation.linking import score_linking
from evaluation.pubtator import read_pubtator
from ontology.merge import Vocabulary
from ontology.vocabularies import read_vocabulary
from schemas.concepts import Term
from schemas.errors import BadInputError

GOLD = """1|t|Asthma and eczema.
1|a|Wheeziness, then anemia.
1\t0\t6\tAsthma\tDisease\tD000001
1\t11\t17\teczema\tDisease\tD000009
1\t19\t29\tWheeziness\tDisease\tD000003
1\tCID\tD000001\tD000002
"""


def test_each_share_counts_what_it_says(tmp_path, catalog_of):
    names = {"MESH:D000001": "asthma", "MESH:D000002": "eczema", "MESH:D000004": "anemia"}
    catalog = catalog_of(Vocabulary("mesh", [Term(code, "condition", label) for code, label in names.items()]))
    (path := tmp_path / "gold.pubtator").write_text(GOLD)
    scores = score_linking(read_pubtator(path), catalog).overall
    assert (scores.gold_mentions, scores.our_mentions) == (3, 3)
    assert (scores.found, scores.right_concept, scores.overlap_gold) == (0.6667, 0.5, 0.6667)
    assert scores.gold_span_accuracy == 0.3333


@pytest.mark.parametrize("content", ["", "code,label\n", GOLD.replace("\t29\t", "\t290\t")])
def test_another_kind_of_file_is_refused(tmp_path, content):
    (path := tmp_path / "gold.txt").write_text(content)
    with pytest.raises(BadInputError, match=r"gold\.txt"):
        read_pubtator(path)


def test_mesh_and_medic_on_top_of_the_default(shared, catalog, catalog_of):
    files = ("mesh/descriptors.tsv.xz", "mesh/supplementary.tsv.xz", "medic/CTD_diseases.tsv.gz")
    kinds = [file.partition("/")[0] for file in files]
    loads = (
        Vocabulary(kind, read_vocabulary(kind, shared / "vocab" / file, ()))
        for kind, file in zip(kinds, files, strict=True)
    )
    catalog = catalog_of(*loads, base=catalog)
    for name, right, right_code in (("bc5cdr", 0.88, 0.91), ("ncbi-disease", 0.855, 0.895)):
        scores = score_linking(read_pubtator(shared / "gold" / name / "dev.pubtator.gz"), catalog).overall
        assert scores.found > 0.855
        assert scores.right_concept > right
        assert scores.found_in_mesh > 0.83
        assert scores.right_in_mesh > right_code
        assert scores.overlap_gold > 0.905
