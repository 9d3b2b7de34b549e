"""Reads the arguments, runs one command, and turns its errors into messages and exit codes."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from cli.arguments import parser
from schemas.errors import MedkgError


def main(arguments: Sequence[str] | None = None) -> int:
    med = parser()
    if not (sys.argv[1:] if arguments is None else arguments):
        med.print_help(sys.stderr)
        return 2
    options = med.parse_args(arguments)
    # Arrow reads this on import. Its own allocator holds on to about 200 MB more in each worker.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # whatever the locale: JSON and quotes must come out whole
    from cli.preparation import prepared
    from schemas.home import find_home

    try:
        if options.command == "doctor":
            code: int = import_module("cli.doctor").main(options)
        else:
            home = find_home(getattr(options, "home", None), getattr(options, "config", None))
            with prepared(home, options):
                code = import_module(f"cli.{options.command.replace('-', '_')}").main(home, options)
        sys.stdout.flush()
    except MedkgError as error:
        print(f"med: {error}", file=sys.stderr)
        return error.exit_code
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        print(f"med: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("med: interrupted; run it again to resume", file=sys.stderr)
        return 130
    return code
