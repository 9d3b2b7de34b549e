from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from tests.retrieval.publishing import papers


def test_a_batch_on_s3_reads_only_the_files_of_its_attempts(minio, med, monkeypatch):
    for name, value in minio.env.items():
        monkeypatch.setenv(name, value)
    med.home = minio.new_home()
    for numbers in ([1, 2], [3]):
        assert med("run", "--skip", "embed", "--skip", "publish", med.write("a.xml", papers(numbers))).code == 0
    lake = Lakehouse(f"{med.home}/lakehouse")
    attempts = Views(lake).value("SELECT list(attempt_id) FROM live_attempts WHERE doc_id = 'pubmed:3'")
    assert Views(lake, attempts=attempts).value("SELECT list(doc_id) FROM live_documents") == ["pubmed:3"]
