from tests.cluster.test_s3 import pods  # noqa: F401
from tests.pdf.typesetting import paper


def test_a_pdf_on_s3_goes_through_the_gate_of_a_home_on_s3(pods):  # noqa: F811
    pods.put("inbox/trial (final).pdf", paper())
    missing = pods("ingest", "pdf", "--uri", f"{pods.home}/inbox/other.pdf", "--doc-key", "other")
    assert missing.code == 1 and "inbox/other.pdf cannot be read" in missing.out + missing.err
    pods.done("ingest", "pdf", "--uri", f"{pods.home}/inbox/trial (final).pdf", "--doc-key", "trial")
    pods.done("pdf-text-run")
    pods.done("postpdf-start", "--skip", "embed", "--skip", "publish", "--skip", "maintain")
    assert pods.sql("SELECT doc_id, page, value FROM effects") == [{"doc_id": "pdf:trial", "page": 2, "value": 0.74}]
