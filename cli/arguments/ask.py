from cli.arguments.commands import Commands, count


def declare(commands: Commands) -> None:
    ask = commands.add("ask", "answer a question in the source's own words")
    ask.add_argument("question", nargs="+", metavar="QUESTION", help="in ordinary words, about a drug or a trial")
    ask.add_argument("-k", "--top-k", type=count, metavar="N", help="how many answers (default 3; more of a list)")
