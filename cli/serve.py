from argparse import Namespace
from contextlib import suppress

from api.server import serve
from schemas.home import Home


def main(home: Home, options: Namespace) -> int:
    with suppress(KeyboardInterrupt):  # the ordinary way to stop it
        serve(home, options.host, options.port, options.workers)
    return 0
