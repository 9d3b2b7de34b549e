from cli.arguments.commands import Commands, count


def declare(commands: Commands) -> None:
    search = commands.add("search", "find passages by their words and their meaning")
    search.add_argument("query", nargs="+", metavar="QUERY")
    search.add_argument("-k", "--top-k", type=count, default=10, metavar="N", help="how many hits (default 10)")
