import asyncio
import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

from mcp import Client, StdioServerParameters

from borg.tests.helpers import YAML_ERROR, YAML_FIX, bytes_under

SERVER = ["-m", "borg.integrations.mcp_server"]
# Released arguments, with the required ones first. They may be added to and never taken away.
CONTRACT = {
    "borg_observe": (["task"], ["context", "project_path", "limit", "plan"]),
    "error_lookup": (["input"], []),
    "borg_rate": (["helpful"], ["trace_id", "lookup_id", "comment"]),
    "borg_record": (["error", "fix"], ["task", "root_cause", "dead_ends", "verify", "supersedes"]),
    "borg_get": (["id"], ["page"]),
    "borg_search": ([], ["query", "project", "technology", "author", "tier", "since", "until", "detail", "budget"]),
}


def converse(conversation):
    async def run():
        env = {"BORG_HOME": "~/.borg", "HOME": os.environ["HOME"]}
        async with Client(StdioServerParameters(command=sys.executable, args=SERVER, env=env)) as client:
            await conversation(client)

    asyncio.run(run())


def test_the_tools_keep_the_contract_and_fit_in_10_kb():
    async def conversation(client):
        listing = await client.list_tools()
        tools = {tool.name: tool for tool in listing.tools}
        for name, (required, optional) in CONTRACT.items():
            assert tools[name].input_schema.get("required", []) == required
            assert set(optional) <= set(tools[name].input_schema["properties"])
            assert tools[name].output_schema["type"] == "object"
            assert tools[name].annotations.read_only_hint == (name not in ("borg_rate", "borg_record"))
        assert len(json.dumps(listing.model_dump(by_alias=True, exclude_none=True))) < 10_000
        assert all(name in client.instructions for name in ("error_lookup", "borg_rate", "borg_record"))
        assert len(client.instructions.encode()) < 2048  # Claude Code cuts them there.

    converse(conversation)


def test_the_loop_over_a_real_client(empty_home):
    async def conversation(client):
        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result.content
            return result.structured_content

        refused = await client.call_tool("borg_rate", {"helpful": True})
        assert refused.is_error
        assert "nothing to rate" in refused.content[0].text
        assert (await call("error_lookup", input=YAML_ERROR))["status"] == "no_match"
        saved = await call("borg_record", error=YAML_ERROR, fix=YAML_FIX, dead_ends=["pip install yaml"])
        assert saved["status"] == "created"
        old_arguments = {"context_dict": {"a": 1}, "source": "cli", "show_guidance": True}
        found = await call("borg_observe", task="Start the shop", context=YAML_ERROR, **old_arguments)
        assert (found["status"], found["results"][0]["id"]) == ("match", saved["id"])
        assert await call("borg_rate", helpful=True) == {
            "id": saved["id"],
            "helpfulness": 0.6667,
            "error": YAML_ERROR.splitlines()[-1],
        }
        assert (await call("borg_get", id=saved["id"]))["errors_encountered"] == [YAML_ERROR]
        assert (await call("borg_search", query="pyyaml"))["results"][0]["id"] == saved["id"]
        text = (await client.call_tool("error_lookup", {"input": YAML_ERROR})).content[0].text
        assert text.startswith(f"What fixed it: {YAML_FIX}")
        at_once = await asyncio.gather(*(call("borg_record", error=YAML_ERROR, fix=f"fix {n}") for n in range(10)))
        assert len({saved["id"] for saved in at_once}) == 10

    converse(conversation)
    assert YAML_FIX.encode() in bytes_under(empty_home)


def test_broken_unicode_is_answered_and_the_server_exits_when_its_client_goes(borg):
    borg.record(YAML_ERROR, YAML_FIX)
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    call = {"name": "error_lookup", "arguments": {"input": f"\ud83d \0 😀\n{YAML_ERROR}"}}
    with subprocess.Popen(
        [sys.executable, *SERVER], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:
        for number, (method, params) in enumerate([("initialize", hello), ("tools/call", call)]):
            request = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
            reply = json.loads(server.stdout.readline())
        server.stdin.close()
        assert server.wait(60) == 0
    assert reply["result"]["structuredContent"]["status"] == "match"


def test_reindexing_after_an_upgrade_holds_up_no_lookup_and_goes_on_once_the_writer_is_done(borg, empty_home):
    borg.record(YAML_ERROR, YAML_FIX)

    async def conversation(client):
        async def look_up():
            result = await asyncio.wait_for(client.call_tool("error_lookup", {"input": YAML_ERROR}), 40)
            await asyncio.sleep(0.3)  # The server reindexes when it is idle.
            return result.structured_content["status"]

        assert [await look_up(), await look_up()] == ["match", "match"]
        writer.execute("ROLLBACK")
        async with asyncio.timeout(40):
            while writer.execute("SELECT rules_version FROM traces").fetchall() == [(1,)]:
                await look_up()

    with closing(sqlite3.connect(empty_home / "borg.db", isolation_level=None)) as writer:
        writer.execute("UPDATE traces SET rules_version = 1")
        writer.execute("BEGIN IMMEDIATE")
        converse(conversation)
