from argparse import Namespace

from api.tools import serve_tools
from schemas.home import Home


def main(home: Home, options: Namespace) -> int:
    serve_tools(home, options.tier)
    return 0
