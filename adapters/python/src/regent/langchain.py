"""The guard of a LangChain agent's tools."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ToolCallRequest
from langchain_core.messages import ToolMessage
from langgraph.errors import GraphBubbleUp
from langgraph.types import Command

from ._client import AsyncClient, Client
from ._run import View, run, view_all, view_block, view_value
from ._service import Service, finish
from ._types import Caller, Refused

__all__ = ["guard"]

Output = ToolMessage | Command[Any]


def guard(
    client: Client | AsyncClient, *, caller: Callable[[ToolCallRequest], Caller] | None = None
) -> AgentMiddleware[Any, Any]:
    """Returns middleware that runs a tool only if Regent allows. Put it last, so that it judges what the tool gets."""
    return RegentMiddleware(client, caller)


class RegentMiddleware(AgentMiddleware[Any, Any]):
    def __init__(self, client: Client | AsyncClient, caller: Callable[[ToolCallRequest], Caller] | None) -> None:
        self._client, self._caller = client, caller

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Output]) -> Output:
        async def handle(request: ToolCallRequest) -> Output:
            return handler(request)

        return finish(self._run(self._client._blocking, request, handle))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Output]]
    ) -> Output:
        return await self._run(self._client._async, request, handler)

    async def _run(
        self, service: Service, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Output]]
    ) -> Output:
        call, who = request.tool_call, self._caller(request) if self._caller else None
        decision = await service.decide(call["name"], call["args"], {"caller": who, "checks_result": True})
        try:
            return await run(service, decision, lambda: handler(request), _view, (GraphBubbleUp,))
        except Refused as refusal:
            return ToolMessage(str(refusal), tool_call_id=call["id"], name=call["name"], status="error")


def _view(output: object) -> View[Any]:
    match output:
        case ToolMessage(content=content):
            body = view_value(content) if isinstance(content, str) else view_all(list(map(view_block, content)))
            failed = output.status == "error"
            return View(body.texts, lambda texts: output.model_copy(update={"content": body.rebuild(texts)}), failed)
        case Command(update={"messages": list(messages), **rest}):
            said = view_all(list(map(_view, messages)))
            return View(
                said.texts, lambda texts: replace(output, update={**rest, "messages": said.rebuild(texts)}), said.failed
            )
    raise TypeError(f"a {type(output).__name__} is not a tool's message, or a command with a list of those")
