"""What the commands that fetch print and ask alike."""

import sys
from collections.abc import Callable
from typing import TextIO

from cli.printing import counted, printable, warn
from jobs.fetch.entries import Extent
from jobs.fetch.harvest import Harvested
from jobs.fetch.saved import keep_topic
from jobs.fetch.session import Fetching
from jobs.fetch.topics import Topic, TopicPlan


def announcer(results: TextIO) -> Callable[[Harvested], None]:
    """Counts go to `results` as each source finishes, and failures to stderr."""

    def announce(result: Harvested) -> None:
        run = result.run
        if run.status == "skipped":
            warn(f"skipped {run.source}: {run.error}")
            return
        if run.found or run.deleted or not run.error:
            counts = {"stored": run.stored, "unchanged": run.unchanged, "deleted": run.deleted, "failed": run.failed}
            fates = ", ".join(f"{count:,} {fate}" for fate, count in counts.items() if count)
            line = f"{run.source:<16} {run.found:>7,} {run.step or 'found'}" + (f": {fates}" if fates else "")
            print(
                printable(line + (f"; left out: {counted(result.left_out)}" if result.left_out else "")), file=results
            )
            results.flush()
        for problem in result.problems:
            warn(f"{run.source}: {problem}")
        if run.status == "failed":
            cause = f"{run.failed:,} records were not fetched" if run.error in result.problems else run.error
            warn(f"{run.source} failed: {cause}; run again to resume")

    return announce


def describe_plan(plan: TopicPlan) -> str:
    lines = [
        f"“{facet.words}” "
        + (f"is {facet.concept_id}, by {len(facet.names)} names" if facet.concept_id else "is a word")
        for facet in plan.facets
    ]
    lines += [
        f"The {facet.unnamed_kinds:,} narrower kinds of “{facet.words}” are left to the services' own indexing."
        for facet in plan.facets
        if facet.unnamed_kinds
    ]
    counts = [f"{source} {'unknown' if count is None else f'{count:,}'}" for source, count in plan.counts.items()]
    lines += [f"Matching at most: {', '.join(counts)}. The trials' papers and the open full texts come on top."]
    lines += [] if any(facet.drugs for facet in plan.facets) else ["It names no drug, so no labels are fetched."]
    return "\n".join(map(printable, lines))


def gather_topic(fetching: Fetching, topic: Topic, extent: Extent, agreed: bool) -> None:
    def agrees(plan: TopicPlan) -> bool:
        print(describe_plan(plan), file=sys.stderr)
        return agreed or not plan.is_large or _agrees(plan.size)

    keep_topic(fetching, topic, extent, agrees)


def _agrees(size: int) -> bool:
    if not sys.stdin.isatty():
        return False
    print(f"Fetch up to {size:,} records? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
