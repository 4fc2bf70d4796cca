"""`tercet serve` and `tercet mcp`, as processes."""

import os
import signal
import socket
import subprocess
import sys

import anyio
import httpx
import pytest
from mcp import Client, StdioServerParameters

from tercet import TercetError
from tercet.server.listening import listen

TERCET = [sys.executable, "-m", "tercet"]
SHARED_TOOLS = ("outline", "search", "read_pages", "view", "get_data", "calculate")


def test_serve_prints_its_address_with_a_token_and_stops_at_ctrl_c(library, filled):
    command = [*TERCET, "serve", "--port", "0", "--library", library.folder, "--allow-host", "reports.test"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            home, _, token = process.stdout.readline().strip().partition("#token=")
            headers = {"Authorization": f"Bearer {token}"}
            listing = httpx.get(f"{home}api/v1/documents", headers=headers, timeout=120, trust_env=False).json()
        finally:
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    assert home.startswith("http://127.0.0.1:") and listing["total"] == 1


def test_a_port_in_use_names_the_remedy():
    with socket.create_server(("127.0.0.1", 0)) as other, pytest.raises(TercetError, match="--port"):
        listen("127.0.0.1", other.getsockname()[1])


def test_the_official_client_reads_asks_searches_and_gets_data(library, bulletin, tmp_path):
    outside, root = tmp_path / "salaries.txt", bulletin.parent
    for file in (outside, root / ".hidden.txt"):
        file.write_text("Salaries rose 9%.")
    (root / "link.txt").symlink_to(outside)
    arguments = [*TERCET[1:], "mcp", "--library", str(library.folder)]

    async def drive():
        parameters = StdioServerParameters(command=TERCET[0], args=arguments, cwd=root, env=dict(os.environ))
        async with Client(parameters) as client:

            async def call(tool, **given):
                result = await client.call_tool(tool, given)
                return result.content[0].text if result.is_error else result.structured_content

            tools = {tool.name for tool in (await client.list_tools()).tools}
            assert tools == {"read", "ask", "check", "compare", "identify", "list_documents", *SHARED_TOOLS}
            read = await call("read", source="bulletin.md")
            assert [each["id"] for each in read["visuals"]] == ["table1", "img1"] and "Ferry traffic" in read["text"]
            answer = await call("ask", question="Which partner took the most exports?")
            assert (answer["answer"], answer["evidence"][0]["id"]) == ("Chile", "table1.r2c1")
            unsure = await call("ask", question="Which partner took the most exports?", min_confidence=1)
            assert (unsure["status"], unsure["answer"], unsure["guess"]) == ("unanswerable", None, "Chile")
            (root / "draft.txt").write_text("Exports to Chile were 27.1 billion yuan.")
            for given in ({"draft": "Exports to Chile were 27.1 billion yuan."}, {"path": "draft.txt"}):
                assert (await call("check", **given))["claims"][0]["found"] == "21.7 billion yuan"
            (root / "draft.txt").unlink()
            assert "--root" in await call("check", path=str(outside))
            assert (await call("search", query="ferry"))["result"][0]["entry"] == read["entry"]
            data = await call("get_data", document=read["entry"]["id"], block="img1")
            assert data["rows"][1:] == [["2021", 42], ["2022", 58], ["2023", 91], ["2024", 67]]
            assert (await call("compare", indicators=["container traffic"]))["periods"] == [*dict(data["rows"][1:])]

            async def shown(tool, **given):
                return (await client.call_tool(tool, {"document": "bulletin.md", **given})).content

            assert "[table1]" in (await shown("outline"))[0].text and "[img1.c2] 2023 s0=91" in data["text"]
            assert "[table1.r2] Chile" in (await shown("read_pages", pages=1))[0].text
            assert "Chile" in (await call("search", query="Chile", document="bulletin.md"))["result"][0]["text"]
            assert (await shown("view", figure="img1", region=[0, 0, 0.5, 1]))[1].type == "image"
            assert (await shown("calculate", program="img1.s0c2 - img1.s0c0"))[0].text.startswith("91")
            assert "no fact" in await call("calculate", program="img1.s7c7")

            assert "it has table1, img1" in await call("get_data", document="bulletin.md", block="img7")
            for source in (str(outside), os.path.relpath(outside, root), "link.txt", ".hidden.txt", "\0", "x" * 300):
                assert "--root" in await call("read", source=source)
            with socket.create_server(("127.0.0.1", 0)) as site:
                assert "--fetch-urls" in await call("read", source=f"http://127.0.0.1:{site.getsockname()[1]}/")
            assert (await call("list_documents"))["total"] == 1

    anyio.run(drive)
