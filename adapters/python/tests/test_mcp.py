"""The SDK's own client and high-level server. The project's e2e tests send the guard raw messages."""

import asyncio

import mcp
import pytest
from mcp.server import MCPServer
from mcp.server.context import CallNext, ServerRequestContext

from regent import Caller, Client
from regent.mcp import guard


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_server(client: Client, mode: str) -> None:
    server = MCPServer("bank")
    guard(server, client, caller=lambda _: Caller(claims={"role": "admin"}))

    def echo(text: str) -> str:
        return text

    for name in ("admin", "read", "debug_dump"):
        server.add_tool(echo, name=name)

    async def scenario() -> None:
        async with mcp.Client(server, mode=mode) as agent:
            assert [tool.name for tool in (await agent.list_tools()).tools] == ["admin", "read"]
            assert not (await agent.call_tool("admin", {"text": "a"})).is_error
            assert (await agent.call_tool("read", {"text": "000-12-3456"})).structured_content == {
                "result": "[REDACTED]"
            }
            denied = await agent.call_tool("debug_dump", {"text": "a"})
            assert denied.is_error and denied.content[0].text.startswith("Denied: ")

    asyncio.run(scenario())


def test_a_result_cannot_get_around_its_check_as_a_task(client: Client) -> None:
    async def start_task(ctx: ServerRequestContext, call_next: CallNext) -> object:
        return {"resultType": "task", "taskId": "a"} if ctx.method == "tools/call" else await call_next(ctx)

    server = MCPServer("bank")
    guard(server, client)
    server.middleware.append(start_task)

    async def scenario() -> None:
        async with mcp.Client(server) as agent:
            assert "it is a task" in (await agent.call_tool("read", {})).content[0].text

    asyncio.run(scenario())
