"""What all commands' arguments share."""

from argparse import SUPPRESS, ArgumentParser

from cli.arguments.values import shard
from schemas.stages import STAGE_NAMES

# These two may stand before or after the command, so neither parser may set a default over the other's value.
COMMON = ArgumentParser(add_help=False, argument_default=SUPPRESS)
COMMON.add_argument("--home", metavar="DIR", help="the folder or s3:// address that holds all state (or MEDKG_HOME)")
COMMON.add_argument("--config", metavar="FILE", help="the settings file (or MEDKG_CONFIG; else medkg.yaml in the home)")


class Commands:
    """The commands of `med`, or the actions of one of them. The chosen one's name is stored as `option`."""

    def __init__(self, parent: ArgumentParser, option: str, required: bool = True, listed: bool = True) -> None:
        self._choices = parent.add_subparsers(
            prog=parent.prog, required=required, dest=option, metavar=option.upper(), help=None if listed else SUPPRESS
        )
        self.summaries: dict[str, str] = {}

    def add(self, name: str, summary: str, json: bool = True) -> ArgumentParser:
        self.summaries[name] = summary
        added = self._choices.add_parser(name, help=summary, description=summary, parents=[COMMON])
        if json:
            added.add_argument("--json", action="store_true", help="print the result as JSON")
        return added


def add_skip(command: ArgumentParser, when: str = "") -> None:
    meaning = f"{when}leave out this stage: {', '.join(STAGE_NAMES)}"
    command.add_argument("--skip", action="append", default=[], choices=STAGE_NAMES, metavar="STAGE", help=meaning)


def add_shard(command: ArgumentParser, default: tuple[int, int] | None = (0, 1)) -> None:
    command.add_argument("--shard", type=shard, default=default, metavar="I/N", help="do share I of N, counting from 0")
