import re

import pytest

from schemas.facts import Flag
from schemas.settings import Settings, load_settings
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
QUERIES = [
    block or inline
    for page in PAGES
    for block, inline in re.findall(r'```sql\n(.*?)```|med sql "(.*?)"', page.read_text(), re.DOTALL)
]


@pytest.mark.parametrize("query", QUERIES, ids=range(len(QUERIES)))
def test_documented_queries_run(demo, query):
    result = demo("sql", query)
    assert result.code == 0, result.err


def test_documented_defaults_are_the_defaults(tmp_path):
    (example,) = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / "settings.md").read_text(), re.DOTALL)
    (tmp_path / "medkg.yaml").write_text(example)
    assert load_settings(tmp_path / "medkg.yaml", {}) == Settings()


def test_every_flag_is_explained():
    page = "".join(page.read_text() for page in PAGES)
    assert [flag for flag in Flag if f"`{flag}`" not in page] == []
