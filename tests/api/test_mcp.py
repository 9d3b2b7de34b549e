import asyncio
import json
import os

import pytest
from mcp import Client, MCPError, StdioServerParameters

from api.operations.table import OPERATIONS
from tests.api.licensed import RESTRICTED, STUDY


def converse(med, talk, *options, mode="auto"):
    async def connected():
        program, *arguments = med.command
        server = StdioServerParameters(command=program, args=[*arguments, "mcp", *options], env=dict(os.environ))
        async with Client(server, mode=mode) as client:
            await talk(client)

    asyncio.run(connected())


def test_each_tool_gives_what_its_route_does(demo, client):
    async def talk(agent):
        tools = (await agent.list_tools()).tools
        assert [tool.name for tool in tools] == [
            "search",
            "ask",
            "study_evidence",
            "find_concepts",
            "read_span",
            "brief",
        ]
        for tool in tools:
            operation, example = OPERATIONS[tool.name], dict(OPERATIONS[tool.name].example)
            result = await agent.call_tool(tool.name, example)  # the client checks it against the output schema
            path = operation.path.format(**{name: example.pop(name) for name in operation.path_fields})
            over_http = client.request(
                operation.method, path, **{"json" if operation.method == "POST" else "params": example}
            )
            assert (result.is_error, tool.annotations.read_only_hint) == (False, True)
            assert result.structured_content == json.loads(result.content[0].text) == over_http.json()
            assert "quote" in result.content[0].text or tool.name in ("find_concepts", "brief")

        for name, arguments, said in (
            ("search", {"query": "x"}, "`query`; it takes q, topK"),
            ("study_evidence", {"study_id": "NCT0"}, "NCT0"),
            ("brief", {"topic": "wombats"}, "no stored source is about"),
        ):
            result = await agent.call_tool(name, arguments)
            assert (result.is_error, said in result.content[0].text) == (True, True)
        unset = {"q": "examplamide", "topK": None, "filters": {"nct": None}}
        assert (await agent.call_tool("search", unset)).structured_content["hits"]
        with pytest.raises(MCPError, match="no such tool"):
            await agent.call_tool("extract_text", {"text": "x"})

    converse(demo, talk)


def test_a_tier_limits_what_an_older_client_is_given(licensed):
    async def talk(agent):
        evidence = (await agent.call_tool("study_evidence", {"study_id": STUDY, "limit": 100})).content[0].text
        assert ("0.6543" in evidence, "0.4321" in evidence) == (True, False)
        span = await agent.call_tool("read_span", {"doc_id": RESTRICTED, "start_char": 300, "end_char": 310})
        assert (span.is_error, "licence tier" in span.content[0].text) == (True, True)

    converse(licensed, talk, "--tier", "public", mode="legacy")


def test_a_restricted_vocabularys_names_need_a_tier(licensed):
    async def talk(agent):
        found = (await agent.call_tool("find_concepts", {"q": "ATC:V01"})).content[0].text
        assert ("ATC:V01" in found, "Secretwording" in found) == (True, False)

    converse(licensed, talk)
