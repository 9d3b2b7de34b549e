"""What each command takes. Apart from the commands themselves, so that `med --help` imports none of their libraries."""

from argparse import ArgumentParser
from importlib import import_module

from cli.arguments.commands import COMMON, Commands

_GROUPS = (
    "pipeline",
    "rejected",
    "ingest",
    "pdfs",
    "search",
    "ask",
    "reports",
    "review",
    "drift",
    "serve",
    "fhir",
    "catalog",
    "custody",
    "doctor",
)


def parser() -> ArgumentParser:
    med = ArgumentParser("med", description="Evidence that can be checked.", parents=[COMMON])
    commands = Commands(med, "command")
    for group in _GROUPS:
        import_module(f"cli.arguments.{group}").declare(commands)
    return med
