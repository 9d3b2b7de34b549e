import numpy as np

from retrieval.search.runs import Runs


def test_each_chunk_gets_the_figure_of_its_own_document():
    documents = Runs(np.array([7, 7, 7, 20, 31, 31]))
    holds = np.array([[0, 1, 1, 0, 1, 1], [1, 0, 0, 1, 0, 0]], bool)
    assert documents.sizes.tolist() == [3, 3, 3, 1, 2, 2]
    assert documents.first(holds).tolist() == [[0, 0, 0, 0, 1, 1], [1, 1, 1, 1, 0, 0]]
    assert documents.total(holds).tolist() == [[2, 2, 2, 0, 2, 2], [1, 1, 1, 1, 0, 0]]
    assert documents.highest(holds).tolist() == [[1, 1, 1, 0, 1, 1], [1, 1, 1, 1, 0, 0]]
    assert documents.count_so_far(holds).tolist() == [[0, 1, 2, 0, 1, 2], [1, 1, 1, 1, 0, 0]]
