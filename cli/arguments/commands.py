"""What all commands' arguments share."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError

# These two may stand before or after the command, so neither parser may set a default over the other's value.
COMMON = ArgumentParser(add_help=False, argument_default=SUPPRESS)
COMMON.add_argument("--home", metavar="DIR", help="the folder or s3:// address that holds all state (or MEDKG_HOME)")
COMMON.add_argument("--config", metavar="FILE", help="the settings file (or MEDKG_CONFIG; else medkg.yaml in the home)")


class Commands:
    """The commands of `med`, or the actions of one of them. The chosen one's name is stored as `option`."""

    def __init__(self, parent: ArgumentParser, option: str) -> None:
        self._choices = parent.add_subparsers(required=True, dest=option, metavar=option.upper())

    def add(self, name: str, summary: str, json: bool = True) -> ArgumentParser:
        added = self._choices.add_parser(name, help=summary, description=summary, parents=[COMMON])
        if json:
            added.add_argument("--json", action="store_true", help="print the result as JSON")
        return added


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1")
    return int(text)
