"""The guard of a server built on the official MCP SDK."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from mcp import MCPError
from mcp.server import MCPServer, Server
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from pydantic import BaseModel

from ._client import AsyncClient, Client
from ._rounds import Round, Rounds
from ._run import INTERNAL_ERROR
from ._service import DecideOptions, Service
from ._types import Caller, Decision, Refused, ServiceError, Withheld, failed_result

__all__ = ["guard"]

Context = ServerRequestContext[Any, Any]

_DENIED, _FAILED, _METHOD_NOT_FOUND = -31000, -31001, -32601
# These differ from one sending of a request to the next, so a retry would not find its approval.
_UNJUDGED = ("_meta", "requestState", "inputResponses")
_TASK_RESULTS = ("tasks/get", "tasks/result", "tasks/list")


def guard(
    server: MCPServer[Any] | Server[Any],
    client: Client | AsyncClient,
    *,
    caller: Callable[[Context], Caller] | None = None,
) -> None:
    """Puts each request to Regent, filters the list of tools and has results checked.

    Call it after adding any middleware that rewrites requests, so that it judges what the tools get.
    """
    server.middleware.append(_Middleware(client._async, caller, Rounds()))


@dataclass(frozen=True)
class _Middleware:
    service: Service
    caller: Callable[[Context], Caller] | None
    rounds: Rounds

    async def __call__(self, ctx: Context, call_next: CallNext) -> HandlerResult:
        if ctx.request_id is None:
            return await call_next(ctx)
        try:
            return await self._answer(ctx, call_next)
        except Refused as refusal:
            if ctx.method == "tools/call" and (ctx.params or {}).get("task") is None:
                return failed_result(str(refusal))
            raise MCPError(_DENIED, str(refusal)) from None

    async def _answer(self, ctx: Context, call_next: CallNext) -> dict[str, Any]:
        caller = self.caller(ctx) if self.caller else self.service.caller
        caller = replace(
            caller, session=caller.session or getattr(ctx.request, "headers", {}).get("mcp-session-id", "")
        )
        params = ctx.params or {}
        if ctx.method == "tools/call":
            tool, arguments = params.get("name", ""), params.get("arguments")
        else:
            tool, arguments = "", {key: value for key, value in params.items() if key not in _UNJUDGED}
        if isinstance(arguments, str):
            arguments = '""'  # Regent refuses a string, which must not be taken for the text of an object.
        call, options = (
            (caller, ctx.method, tool, arguments),
            DecideOptions(caller=caller, method=ctx.method, checks_result=True),
        )
        resumed = None
        if params.get("requestState") is not None or params.get("inputResponses") is not None:
            now = await self.service.decide(tool, arguments, {**options, "dry_run": True, "no_approval_request": True})
            resumed = self.rounds.take(call, params.get("requestState"), now)
        current = resumed or Round(await self.service.decide(tool, arguments, options))
        if not (decision := current.decision):
            raise Refused(decision.message)
        if (
            ctx.method in _TASK_RESULTS
            and (checked := await self.service.check_unknown_result(caller)).action != "pass"
        ):
            raise Withheld(checked.reason)

        result = await self._run(ctx, call_next, decision)
        if result.get("resultType") == "input_required":
            self.rounds.expect(current, call, result.get("requestState"))
        elif ctx.method == "tools/list":
            result = await self._filter(result, caller)
        elif ctx.method in ("initialize", "server/discover") and not await self._keeps_instructions(result, caller):
            result = {**result, "instructions": ""}
        return await self._check(decision, result)

    async def _run(self, ctx: Context, call_next: CallNext, decision: Decision) -> dict[str, Any]:
        try:
            result = await call_next(ctx)
        except Exception as cause:
            error = _wire((cause if isinstance(cause, MCPError) else MCPError(INTERNAL_ERROR, str(cause))).error)
            if error["code"] == _METHOD_NOT_FOUND:
                with contextlib.suppress(ServiceError):  # The quota then stays spent.
                    await self.service.refund(decision, ran=False)
            checked = await self.service.check_result(decision, error=error)
            if checked.action == "pass":
                raise
            if checked.error is None:
                raise Withheld(checked.reason) from None
            raise MCPError(error["code"], checked.error.get("message", ""), checked.error.get("data")) from None
        return _wire(result)

    async def _check(self, decision: Decision, result: dict[str, Any]) -> dict[str, Any]:
        if "taskId" in result or "task" in result:
            checked = await self.service.check_result(
                decision, unreadable="it is a task, which this guard cannot follow"
            )
        else:
            checked = await self.service.check_result(
                decision, result, more=result.get("resultType") == "input_required"
            )
        if checked.action == "withhold":
            raise Withheld(checked.reason)
        return result if checked.result is None else checked.result

    async def _filter(self, result: dict[str, Any], caller: Caller) -> dict[str, Any]:
        tools = result.get("tools", [])
        try:
            changed = await self.service.check_definitions(tools, "", caller)
            visible = set(await self.service.filter_tools([tool["name"] for tool in tools], caller)) - set(
                changed.tools
            )
        except ServiceError as error:
            raise MCPError(_FAILED, f"The server's tool list could not be filtered: {error}") from None
        private = {"cacheScope": "private"} if result.keys() & {"cacheScope", "resultType", "ttlMs"} else {}
        return {**result, **private, "tools": [tool for tool in tools if tool["name"] in visible]}

    async def _keeps_instructions(self, result: dict[str, Any], caller: Caller) -> bool:
        if not result.get("instructions"):
            return True
        try:
            return not (await self.service.check_definitions([], result["instructions"], caller)).instructions
        except ServiceError:
            return False


def _wire(value: HandlerResult) -> dict[str, Any]:
    if isinstance(value, BaseModel):
        return value.model_dump(by_alias=True, mode="json", exclude_none=True)
    return value or {}
