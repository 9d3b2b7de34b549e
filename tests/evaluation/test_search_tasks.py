import json
from math import log2

import pytest

from evaluation.rankings import ndcg


def test_ndcg_counts_an_item_once_and_by_its_grade():
    assert ndcg(["b", "b", "a"], {"a": 2, "b": 1}) == pytest.approx((1 + 2 / 2) / (2 + 1 / log2(3)))


def test_a_beir_set_is_scored_by_each_retriever_and_leaves_the_home_alone(med):
    texts = {"a": "Otters sleep in rivers.", "b": "Expectant mothers need iron.", "c": "Bridges are made of steel."}
    med.write("scifact/corpus.jsonl", "\n".join(json.dumps({"_id": key, "text": text}) for key, text in texts.items()))
    med.write("scifact/queries-train.jsonl", '{"_id": "1", "text": "otter"}\n{"_id": "2", "text": "pregnant women"}\n')
    folder = med.write("scifact/qrels-train.tsv", "query-id\tcorpus-id\tscore\n1\ta\t1\n2\tb\t1\n").parent
    (result,) = med("eval", folder, "--json").json()["results"]
    figures = {figure["name"].partition(", ")[2]: figure["value"] for figure in result["figures"]}
    assert (figures["BM25 of the words"], figures["dense"], figures["fused"]) == (0.5, 1, 1)
    assert med("status", "--json").json()["documents"] == {}
    med.write("scifact/qrels-train.tsv", "1,a,1\n2,b,1\n")
    assert "not in BEIR's form" in med("eval", folder).err
