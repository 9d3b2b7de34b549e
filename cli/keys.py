import sys
from argparse import Namespace

import msgspec

from api.access.keys import issue_key
from cli.printing import print_json
from schemas.home import SETTINGS_FILE, Home, settings_path


def main(home: Home, options: Namespace) -> int:
    key, stored = issue_key(home.settings.service, options.name, options.tier, options.scope, options.days)
    if options.json:
        print_json({"name": options.name, "key": key, **msgspec.to_builtins(stored)})
        return 0
    print(key, flush=True)
    entry = msgspec.yaml.encode({"service": {"keys": {options.name: stored}}}).decode()
    file = settings_path(getattr(options, "config", None)) or f"{home.location}/{SETTINGS_FILE}"
    where = "under the `keys` that are there" if home.settings.service.keys else "as below"
    print(
        f"\nThat is the key, which is stored nowhere. Add its hash to {file}, {where}, "
        f"and restart `med serve`:\n\n{entry}",
        file=sys.stderr,
    )
    return 0
