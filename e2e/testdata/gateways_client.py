"""Calls tools through the official Python client, as gateways_clients_test.go asks."""

import asyncio
import sys

from mcp import Client, MCPError
from mcp.types import TextContent


async def report_progress(progress: float, total: float | None, message: str | None) -> None:
    print("progress", flush=True)


async def outcome(client: Client, tool: str, name: str) -> str:
    try:
        result = await client.call_tool(tool, {"name": name}, progress_callback=report_progress)
    except MCPError as error:
        return f"error: {error}"
    text = "".join(part.text for part in result.content if isinstance(part, TextContent))
    return f"{'isError' if result.is_error else 'ok'}: {text}"


async def main(url: str) -> None:
    async with Client(url) as client:
        print(client.protocol_version, flush=True)
        while line := await asyncio.to_thread(sys.stdin.readline):
            tool, name = line.split()
            print(await outcome(client, tool, name), flush=True)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
