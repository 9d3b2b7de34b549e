"""The evaluation tasks, and the gold sets that each can score."""

from collections.abc import Collection, Iterator, Sequence
from importlib import import_module
from pathlib import Path

from msgspec import Struct

from evaluation.figures import Figure
from jobs.catalog import open_catalog
from schemas.errors import UsageError
from schemas.home import Home

# A task is a module of this package with `score(path, catalog)`. Its patterns find its development sets in a folder.
TASKS: dict[str, tuple[str, ...]] = {
    "linking": ("*dev*.pubtator*", "CDR_DevelopmentSet.PubTator.txt", "NCBIdevelopset_corpus.txt"),
    "effects": ("effects-in-prose",),
    "effect_context": ("ctro", "evidence-inference"),
    "adverse_event_tables": ("adverse-event-tables",),
    "adverse_event_terms": ("tac2017-adr",),
    "arm_results": ("rct-numeric",),
    "doses": ("doses", "trialsieve"),
    "thresholds": ("chia", "leaf-lct"),
    "pico": ("ebm-nlp-mod",),
    "beir": ("nfcorpus", "scifact"),
    "intent_queries": ("intents/*.jsonl",),
    "answers": ("label-questions",),
    "language_model": (),  # only by name, on a set of `effect_context`
}
# These take the home in place of its catalog. They need its records or minutes of embedding, and run only by name.
_ON_HOME = ("beir", "intent_queries", "answers", "language_model")


class TaskResult(Struct):
    task: str
    gold: str
    figures: list[Figure]


def evaluate(paths: Sequence[Path], tasks: Collection[str], home: Home) -> Iterator[TaskResult]:
    if unknown := set(tasks) - set(TASKS):
        raise UsageError(f"there is no task {', '.join(sorted(unknown))}; the tasks are {', '.join(TASKS)}")
    for task, gold in [found for path in paths for found in gold_sets(path, tasks)]:
        figures = import_module(f"evaluation.{task}").score(gold, home if task in _ON_HOME else open_catalog(home))
        yield TaskResult(task, "/".join(gold.resolve().parts[-2:]), figures)


def gold_sets(path: Path, tasks: Collection[str]) -> list[tuple[str, Path]]:
    if not path.exists():
        raise UsageError(f"there is no file or folder {path}")
    places = [path.resolve(), *sorted(path.resolve().glob("*")), *sorted(path.resolve().glob("*/*"))]
    found = [(task, place) for task in tasks or TASKS for place in places if any(map(place.match, TASKS[task]))]
    found = [(task, place) for task, place in found if tasks or task not in _ON_HOME or place == places[0]]
    if not found and len(tasks) == 1:
        return [(next(iter(tasks)), path)]
    if not found and ".pubtator" in path.name.lower():
        return [("linking", path)]
    if not found:
        raise UsageError(
            f"{path} is no gold set that medkg knows by name; say what it is with --task: {', '.join(TASKS)}"
        )
    return found
