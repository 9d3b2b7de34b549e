import sys
from argparse import Namespace

from briefing.compose import compose_dossier
from briefing.pages import write_dossier
from jobs.catalog import open_catalog
from retrieval.opening import open_snapshot
from schemas.home import Home


def main(home: Home, options: Namespace) -> int:
    succeeded = _fetch(home, " ".join(options.topic)) if options.fetch else True
    dossier = compose_dossier(open_snapshot(home), open_catalog(home), " ".join(options.topic), options.max_trials)
    for file in write_dossier(dossier, options.out):
        print(file)
    return 0 if succeeded else 1


def _fetch(home: Home, topic: str) -> bool:
    """A briefing needs no vectors, and embedding is most of a run."""
    from cli.fetching import announcer, gather_topic, warn_of_stages
    from jobs.fetch.saved import saved_topic
    from jobs.fetch.session import Fetching
    from jobs.fetch.topics import Topic
    from jobs.pipeline import run_stages
    from lakehouse.sql import explained

    fetching = Fetching(home, announcer(sys.stderr))
    with explained():
        gather_topic(fetching, saved_topic(home, topic) or Topic(topic), "new", agreed=False)
        stages = run_stages(home, fetching.intake, ["embed"])
    warn_of_stages(stages)
    if not fetching.succeeded:
        print("med: the briefing lacks what could not be fetched", file=sys.stderr)
    return fetching.succeeded and stages.succeeded
