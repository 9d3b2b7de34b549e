import re
import shlex
import shutil

import pytest
from litestar.testing import TestClient

from api.app import create_app
from cli.arguments import parser
from schemas.facts import Flag
from schemas.settings import parse_settings
from scripts.publish_reference import FOLDER, pages
from tests.api.serving import home_of
from tests.conftest import ROOT

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
QUERIES = [
    block or inline
    for page in PAGES
    for block, inline in re.findall(r'```sql\n(.*?)```|med sql "(.*?)"', page.read_text(), re.DOTALL)
]


def blocks(language, *pages):
    return [block for page in pages for block in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)]


def commands_in(block):
    """The arguments of each `med` line, as far as a pipe or a redirection."""
    lines = re.findall(r"""^med ((?:"[^"]*"|'[^']*'|[^\n|>&#])*)""", block.replace("\\\n", " "), re.MULTILINE)
    return [shlex.split(line) for line in lines]


COMMANDS = [command for block in blocks("sh", *PAGES) for command in commands_in(block)]
SETTINGS = blocks("yaml", *(page for page in PAGES if page.name != "adapters.md"))


@pytest.mark.parametrize("query", QUERIES, ids=range(len(QUERIES)))
def test_documented_queries_run(demo, query):
    result = demo("sql", query)
    assert result.code == 0, result.err


@pytest.mark.parametrize("example", SETTINGS, ids=lambda example: example.split()[1])
def test_documented_settings_are_valid(example):
    parse_settings(example.encode(), "example", {})


def test_the_fhir_example_pages_through_a_study_and_finds_each_quote(demo, monkeypatch, capsys):
    (example,) = blocks("python", DOCS / "fhir.md")
    with TestClient(create_app(home_of(demo)), base_url="http://127.0.0.1:8000/fhir/") as service:
        monkeypatch.setattr("httpx.Client", lambda base_url: service)
        capsys.readouterr()
        exec(example, {})
    rows = demo.sql("SELECT value, quote FROM effects WHERE study_id = 'NCT99999901' AND len(flags) = 0")
    printed = capsys.readouterr().out
    assert len(rows) > 2  # or there is one page
    assert [row for row in rows if f"{row['value']} {row['quote']}\n" not in printed] == []


def test_documented_requests_are_answered(demo):
    lines = re.findall(r"^curl (.*)", "".join(blocks("sh", *PAGES)).replace("NCT03057951", "NCT99999901"), re.MULTILINE)
    assert len(lines) > 3
    with TestClient(create_app(home_of(demo)), base_url="http://127.0.0.1") as service:
        for address, *body in map(shlex.split, lines):
            path, headers = address.partition(":8000")[2], {"Content-Type": "application/json"}
            reply = service.post(path, content=body[1], headers=headers) if body else service.get(path)
            assert reply.status_code == 200, address


@pytest.mark.slow
def test_the_operators_commands_run_in_their_order(med, other_med):
    """The night, a backup, a purge, and the runbooks' restore and rebuild."""
    places = {"/data/incoming": ROOT / "examples", "/mnt/backups/medkg": med.folder / "backups"}
    (night,) = (block for block in blocks("sh", DOCS / "operation.md") if "med backup" in block)
    commands = [command for block in (night, *blocks("sh", DOCS / "backups.md")) for command in commands_in(block)]
    for command in commands:
        result = med(*(places.get(word, word) for word in command))
        is_preview = command[0] == "purge" and len(command) == 2 and "--list" not in command
        assert result.code == (2 if is_preview else 0), (command, result.err)
    for command in (["restore", places["/mnt/backups/medkg"]], ["rebuild"], ["verify"]):
        assert other_med(*command).code == 0
    assert other_med.column("SELECT study_id FROM studies ORDER BY 1") == ["NCT99999902", "NCT99999903"]


def test_the_reference_is_current():
    stale = [name for name, text in pages().items() if (FOLDER / name).read_text() != text]
    assert stale == [], "run `python -m scripts.publish_reference`"


def test_documented_commands_have_those_arguments():
    assert len(COMMANDS) > 50
    for command in COMMANDS:
        try:
            parser().parse_args(command)
        except SystemExit:
            pytest.fail(f"med {shlex.join(command)}")


def test_the_tutorial_gives_what_it_says(med, monkeypatch):
    """Each block of commands is run, and each line of the `text` block after it must be in what they print."""
    monkeypatch.chdir(med.folder)
    shutil.copytree(ROOT / "examples", "examples")
    steps = re.findall(
        r"```sh\n(.*?)```(?:\s*```text\n(.*?)```)?", (ROOT / "docs" / "tutorial.md").read_text(), re.DOTALL
    )
    assert len(steps) > 6
    for block, shown in steps:
        results = [med(*command) for command in commands_in(block) if command[0] != "serve"]
        assert [result.err for result in results if result.code] == []
        printed = " ".join(" ".join(result.out + result.err for result in results).split())
        assert [line for line in shown.splitlines() if " ".join(line.split()) not in printed] == []


def test_links_lead_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []
    assert [page.name for page in PAGES[1:] if str(page.relative_to(ROOT)) not in PAGES[0].read_text()] == []


def test_pages_that_messages_name_exist():
    sources = [file for package in ROOT.glob("*/__init__.py") for file in package.parent.rglob("*.py")]
    named = {page for file in sources for page in re.findall(r"docs/[\w/-]+\.md", file.read_text())}
    assert len(named) > 5
    assert [page for page in named if not (ROOT / page).exists()] == []


def test_every_flag_is_explained():
    page = "".join(page.read_text() for page in PAGES)
    assert [flag for flag in Flag if f"`{flag}`" not in page] == []
