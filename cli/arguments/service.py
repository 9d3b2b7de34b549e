from cli.arguments.commands import Commands
from cli.arguments.values import count, port
from schemas.service import PUBLIC_TIER, SCOPES


def declare(commands: Commands) -> None:
    serve = commands.add("serve", "serve the workspace, the HTTP API and FHIR", json=False)
    serve.add_argument("--host", default="127.0.0.1", help="any but 127.0.0.1, the default, needs authentication")
    serve.add_argument("--port", type=port, default=8000, metavar="N", help="0 takes a free one (default 8000)")
    serve.add_argument("--workers", type=count, default=1, metavar="N", help="processes; one a core under heavy load")

    tools = commands.add("mcp", "serve MCP tools for agents, on stdin and stdout", json=False)
    tools.add_argument(
        "--tier", help="show what this one of service.tiers may see (default: all texts, no licensed names)"
    )

    keys = Commands(commands.add("keys", "make API keys for the service", json=False), "action")
    new = keys.add("new", "print a new key, and its hash for the settings")
    new.add_argument("name", metavar="NAME", help="whose it is, as the audit log will call them")
    new.add_argument("--tier", default=PUBLIC_TIER, help=f"one of service.tiers (default {PUBLIC_TIER})")
    new.add_argument(
        "--scope",
        action="append",
        choices=SCOPES,
        metavar="SCOPE",
        help=f"may be repeated: {', '.join(SCOPES)} (default: all but the last)",
    )
    new.add_argument("--days", type=count, metavar="N", help="let it expire after so many days")
