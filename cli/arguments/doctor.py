from cli.arguments.commands import Commands


def declare(commands: Commands) -> None:
    commands.add("doctor", "check the settings, models, servers, disk and home, and say what to do; changes nothing")
