"""The blocking and the asyncio client."""

from collections.abc import Iterable, Mapping
from typing import Any, Self, Unpack

from ._connection import TLS, Connection, File
from ._service import DecideOptions, Service, finish
from ._types import Caller, Changed, Decision, Object, ResultDecision


class BaseClient:
    def __init__(
        self,
        address: str = "127.0.0.1:9191",
        *,
        caller: Caller | None = None,
        tls: TLS | None = None,
        insecure: bool = False,
        token: str = "",
        token_file: File | None = None,
        timeout: float = 2,
        approval_wait: float = 0,
    ) -> None:
        """Connects on first use, to HOST:PORT or unix:PATH.

        `insecure` permits plain text beyond loopback. `token_file` is read at each request. `timeout` bounds a
        request, and `approval_wait` how long a held call waits for a person, both in seconds.
        """
        self._connection = Connection(address, tls, insecure, token, token_file, timeout)
        self._blocking = Service(self._connection, caller or Caller(), approval_wait, blocking=True)
        self._async = Service(self._connection, caller or Caller(), approval_wait, blocking=False)

    def close(self) -> None:
        """Ends the connection. Calls after it are denied."""
        self._connection.close()


class Client(BaseClient):
    """A client of `regent serve`, which threads may share."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def decide(self, tool: str, arguments: Object | None = None, **options: Unpack[DecideOptions]) -> Decision:
        """Judges a call and, if it is allowed, spends its quota. Any failure is a denial that names its cause."""
        return finish(self._blocking.decide(tool, arguments, options))

    def refund(self, decision: Decision, *, ran: bool) -> bool:
        """Gives back the quota of a call that had no effect, and its approval too unless it ran."""
        return finish(self._blocking.refund(decision, ran))

    def check_result(
        self, decision: Decision, result: Object | None = None, *, error: Object | None = None
    ) -> ResultDecision:
        """Takes an MCP result or a JSON-RPC error object, and says what the agent gets. Any failure withholds."""
        return finish(self._blocking.check_result(decision, result, error))

    def filter_tools(self, names: Iterable[str], *, caller: Caller | None = None) -> list[str]:
        """Returns the names that the caller may see."""
        return finish(self._blocking.filter_tools(names, caller))

    def check_definitions(
        self, tools: Iterable[Mapping[str, Any]] = (), *, instructions: str = "", caller: Caller | None = None
    ) -> Changed:
        """Takes tools as an MCP server lists them, and returns what is not as it was pinned."""
        return finish(self._blocking.check_definitions(tools, instructions, caller))

    def report_prompt(self, text: str, *, caller: Caller | None = None) -> None:
        """Has Regent remember what the user wrote. Never give it an agent's text."""
        finish(self._blocking.report_prompt(text, caller))


class AsyncClient(BaseClient):
    """`Client` for asyncio. Any event loop may use it."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    async def decide(self, tool: str, arguments: Object | None = None, **options: Unpack[DecideOptions]) -> Decision:
        return await self._async.decide(tool, arguments, options)

    async def refund(self, decision: Decision, *, ran: bool) -> bool:
        return await self._async.refund(decision, ran)

    async def check_result(
        self, decision: Decision, result: Object | None = None, *, error: Object | None = None
    ) -> ResultDecision:
        return await self._async.check_result(decision, result, error)

    async def filter_tools(self, names: Iterable[str], *, caller: Caller | None = None) -> list[str]:
        return await self._async.filter_tools(names, caller)

    async def check_definitions(
        self, tools: Iterable[Mapping[str, Any]] = (), *, instructions: str = "", caller: Caller | None = None
    ) -> Changed:
        return await self._async.check_definitions(tools, instructions, caller)

    async def report_prompt(self, text: str, *, caller: Caller | None = None) -> None:
        await self._async.report_prompt(text, caller)
