import asyncio
import re
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

from wiki_pipeline.serve.mcp.replies import LONGEST_PART
from wiki_pipeline.serve.mcp.tools import create_server
from wiki_pipeline_tests.serve.api.serving import FILES, SECRET
from wiki_pipeline_tests.serve.api.test_hidden import QUESTIONS, hidden_ids


def talk(server, conversation):
    """Runs `conversation(call, tools)` with the SDK's client. An error's text begins with "ERROR"."""

    async def run():
        async with Client(server) as client:

            async def call(tool, /, **arguments):
                result = await client.call_tool(tool, arguments)
                return "ERROR " * bool(result.is_error) + result.content[0].text

            await conversation(call, (await client.list_tools()).tools)

    asyncio.run(run())


def test_an_agent_can_ask_and_follow_a_citation_to_its_source(shared):
    async def conversation(call, tools):
        assert [tool.name for tool in tools] == ["ask", "search", "page", "related", "discover", "source"]
        for tool in tools:
            assert tool.description
            assert tool.annotations.read_only_hint
            assert all(field["description"] for field in tool.input_schema["properties"].values())

        answer = await call("ask", question="What does the ledger-service depend on?")
        path, start, end = re.search(r"^\[1\] (\S+) (\d+)-(\d+)", answer, re.M).groups()
        cited = await call("source", path=path, start=int(start), end=int(end), context=0)
        assert cited.endswith("\n\nThe ledger-service depends on the vault-service.")
        assert "Rotate them weekly" in await call("search", query="rotate keys", paths=["vault.md"])
        assert "keeps keys" in await call("page", name="vault-service")
        assert "- ledger-service depends_on vault-service (ledger.md " in await call("related", name="vault-service")
        assert "[1] shop.stock.orders_shipped" in await call("discover", question="orders", domain="shop.stock")
        assert (await call("ask", question="What is the flux-capacitor?")).startswith("Not found")
        assert re.match("ERROR .*Did you mean “vault-service”", await call("page", name="vault-servise"))
        assert (await call("search", query="keys", k=0)).startswith("ERROR")

    talk(create_server(shared.wiki(principals="user:agent")), conversation)


def test_a_long_reply_comes_in_parts_that_lose_nothing_and_a_new_version_needs_no_restart(build_wiki):
    project = build_wiki({"vault.md": FILES["vault.md"]})
    text = "# Long\n\n" + "".join(f"Line {number} of the manual.\n" for number in range(900)) + "字" * 12_000

    async def conversation(call, _):
        assert (await call("source", path="long.md")).startswith("ERROR")
        project.build({"long.md": text})
        whole, offset = "", 0
        while offset is not None:
            reply = await call("source", path="long.md", offset=offset)
            assert len(reply) < LONGEST_PART + 200
            cut = re.search(r"\n\[Cut after .* offset=(\d+)\.\]$", reply)
            whole, offset = whole + reply[: cut and cut.start()], cut and int(cut[1])
        assert whole.endswith(f"(version 2):\n\n{text}")

    talk(create_server(project.wiki()), conversation)


@pytest.mark.parametrize(("principal", "is_shown"), [("user:agent", False), ("group:hr", True)])
def test_hidden_text_shows_in_no_reply_of_any_tool(shared, principal, is_shown):
    names = ["ledger-service", "quoka-service", *hidden_ids(shared)[:3]]
    calls = {
        "ask": [{"question": text} for text in QUESTIONS],
        "search": [{"query": text, "k": 50} for text in QUESTIONS],
        "discover": [{"question": text} for text in QUESTIONS],
        "page": [{"name": name} for name in names],
        "related": [{"name": name, "depth": 3} for name in names],
        "source": [{"path": path} for path in FILES],
    }

    async def conversation(call, tools):
        for tool in tools:
            replies = [await call(tool.name, **arguments) for arguments in calls[tool.name]]
            assert (SECRET in "".join(replies).lower()) == is_shown, tool.name

    talk(create_server(shared.wiki(principals=principal)), conversation)


@pytest.mark.slow
def test_the_command_speaks_only_the_protocol_as_one_reader_at_one_version(shared):
    command = ["-m", "wiki_pipeline", "mcp", "--home", str(shared.home), "--as", "user:agent", "--at"]

    async def conversation(call, _):
        assert "version 1" in await call("search", query="payments")
        assert (await call("page", name="quokka-service")).startswith("ERROR")

    talk(StdioServerParameters(command=sys.executable, args=[*command, "1"]), conversation)
    for version, status in (("1", 0), ("9", 1)):
        done = subprocess.run([sys.executable, *command, version], input=b"", capture_output=True, check=False)
        assert (done.returncode, done.stdout) == (status, b"")
