"""What each command takes. Apart from the commands themselves, so that `med --help` imports none of their libraries."""

from argparse import SUPPRESS, Action, ArgumentParser, RawDescriptionHelpFormatter

from cli.arguments import catalog, checks, custody, evidence, ingest, pdfs, pipeline, rejected, review, service
from cli.arguments.commands import COMMON, Commands

_GROUPS = {
    "take in records": (pipeline, ingest, catalog),
    "use the evidence": (evidence,),
    "serve it": (service,),
    "check and mend": (checks, rejected, review),
    "keep the home": (custody,),
    "read PDFs": (pdfs,),
}


class _Version(Action):
    """argparse's own would have every command look the version up."""

    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"medkg {version('medkg')}")
        parser.exit()


def parser() -> ArgumentParser:
    med = ArgumentParser(
        "med",
        usage="med [--home DIR] [--config FILE] COMMAND ...",
        epilog="`med COMMAND --help` shows a command's arguments.",
        parents=[COMMON],
        formatter_class=RawDescriptionHelpFormatter,
    )
    med.add_argument("--version", action=_Version, nargs=0, default=SUPPRESS, help="show the release and exit")
    commands = Commands(med, "command", listed=False)
    lines = ["Evidence that can be checked."]
    for heading, modules in _GROUPS.items():
        earlier = len(commands.summaries)
        for module in modules:
            module.declare(commands)
        lines += ["", f"{heading}:"]
        lines += [f"  {name:<15}{summary}" for name, summary in list(commands.summaries.items())[earlier:]]
    med.description = "\n".join(lines)
    return med
