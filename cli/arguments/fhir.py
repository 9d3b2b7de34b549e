from pathlib import Path

from cli.arguments.commands import Commands


def declare(commands: Commands) -> None:
    actions = Commands(commands.add("fhir", "write the evidence as FHIR R5 resources", json=False), "action")
    export = actions.add("export", "write one <ResourceType>.ndjson for each type of resource")
    export.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write into")
