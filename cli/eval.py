from argparse import Namespace

import msgspec

from cli.printing import print_json
from evaluation.markdown_tables import markdown_table
from evaluation.tasks import TaskResult, evaluate
from jobs.catalog import current_loads
from lakehouse.store import Lakehouse
from schemas.home import Home


def main(home: Home, options: Namespace) -> int:
    vocabularies = ["default", *(load.kind for load in current_loads(Lakehouse(home.lakehouse_uri)))]
    report = {
        "catalog": vocabularies,
        "results": (results := list(evaluate(options.paths, options.task, home))),
    }
    markdown = "\n".join([f"# Evaluation\n\nCatalog: {', '.join(vocabularies)}", *map(_section, results)])
    give_report(report, markdown, options)
    return 0


def give_report(report: object, markdown: str, options: Namespace) -> None:
    if options.out:
        options.out.mkdir(parents=True, exist_ok=True)
        (options.out / "report.md").write_text(f"{markdown}\n", "utf-8")
        (options.out / "report.json").write_bytes(msgspec.json.format(msgspec.json.encode(report)))
    if options.json:
        print_json(report)
    else:
        print(markdown)


def _section(result: TaskResult) -> str:
    rows = [[figure.name, f"{figure.value:.3f}", f"{figure.of:,}"] for figure in result.figures]
    return "\n".join([f"\n## {result.task}: {result.gold}\n", *markdown_table(["Figure", "Value", "Cases"], rows)])
