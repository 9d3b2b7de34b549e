import sys
from argparse import Namespace
from functools import partial

from briefing.compose import compose
from briefing.outputs import OUTPUTS
from briefing.outputs.pages import as_html
from briefing.outputs.pictures import pictures_of
from cli.printing import warn
from retrieval.access import Access, owner_access
from retrieval.opening import open_snapshot
from schemas.home import Home


def main(home: Home, options: Namespace) -> int:
    topic = " ".join(options.topic)
    access = _of_tier(home, options.tier) if options.tier else owner_access(home.settings.licences.held)
    succeeded = _fetch(home, topic) if options.fetch else True
    snapshot = open_snapshot(home)
    dossier = compose(snapshot, topic, access, options.max_trials, options.since)
    writers = {name: output.write for name, output in OUTPUTS.items()}
    writers["dossier.html"] = partial(as_html, pictures=pictures_of(home, snapshot, dossier, access))
    contents = {options.out / name: write(dossier) for name, write in writers.items()}
    options.out.mkdir(parents=True, exist_ok=True)
    for file, content in contents.items():
        file.write_bytes(content)
        print(file)
    return 0 if succeeded else 1


def _of_tier(home: Home, tier: str) -> Access:
    from api.access.callers import local_access

    return local_access(home.settings, tier)


def _fetch(home: Home, topic: str) -> bool:
    """A dossier needs no vectors, and embedding is most of a run."""
    from cli.fetching import announcer, gather_topic
    from cli.stage import warn_of_stages
    from jobs.fetch.saved import saved_topic
    from jobs.fetch.session import Fetching
    from jobs.fetch.topics import Topic
    from jobs.pipeline import run_stages

    fetching = Fetching(home, announcer(sys.stderr))
    gather_topic(fetching, saved_topic(home, topic) or Topic(topic), "new", agreed=False)
    stages = run_stages(home, fetching.intake, ["embed"])
    warn_of_stages(stages)
    if not fetching.succeeded:
        warn("the dossier lacks what could not be fetched")
    return fetching.succeeded and stages.succeeded
