from argparse import Namespace

from briefing.compose import compose_dossier
from briefing.pages import write_dossier
from jobs.catalog import open_catalog
from retrieval.snapshot import Snapshot
from schemas.home import Home


def main(home: Home, options: Namespace) -> int:
    dossier = compose_dossier(
        Snapshot(home.snapshot_folder), open_catalog(home), " ".join(options.topic), options.max_trials
    )
    for file in write_dossier(dossier, options.out):
        print(file)
    return 0
