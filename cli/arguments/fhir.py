from cli.arguments.commands import Commands


def declare(commands: Commands) -> None:
    pass
