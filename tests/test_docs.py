import re
import shlex
import shutil

import pytest

from cli.arguments import parser
from schemas.facts import Flag
from schemas.settings import parse_settings
from scripts.publish_reference import FOLDER, pages
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
QUERIES = [
    block or inline
    for page in PAGES
    for block, inline in re.findall(r'```sql\n(.*?)```|med sql "(.*?)"', page.read_text(), re.DOTALL)
]


def commands_in(block):
    """The arguments of each `med` line, as far as a pipe or a redirection."""
    lines = re.findall(r"""^med ((?:"[^"]*"|'[^']*'|[^\n|>&#])*)""", block.replace("\\\n", " "), re.MULTILINE)
    return [shlex.split(line) for line in lines]


COMMANDS = [
    command
    for page in PAGES
    for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)
    for command in commands_in(block)
]


@pytest.mark.parametrize("query", QUERIES, ids=range(len(QUERIES)))
def test_documented_queries_run(demo, query):
    result = demo("sql", query)
    assert result.code == 0, result.err


def test_the_example_of_settings_is_valid():
    (example,) = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / "settings.md").read_text(), re.DOTALL)
    assert parse_settings(example.encode(), "example", {}).run.workers == 2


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
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []


def test_every_flag_is_explained():
    page = "".join(page.read_text() for page in PAGES)
    assert [flag for flag in Flag if f"`{flag}`" not in page] == []
