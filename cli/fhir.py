from argparse import Namespace

from cli.printing import print_json
from fhir_export.files import write_export
from retrieval.access import owner_access
from retrieval.opening import open_snapshot
from schemas.home import Home


def main(home: Home, options: Namespace) -> int:
    files = write_export(open_snapshot(home), owner_access(home.settings.licences.held), options.out)
    if options.json:
        print_json([{"type": file.stem, "file": str(file), "count": count} for file, count in files.items()])
    else:
        for file, count in files.items():
            print(f"{count:>9,}  {file}")
    return 0
