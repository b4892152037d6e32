"""The API's calls, written once as coroutines. Those of a blocking Service never suspend, so `finish` can run them."""

import asyncio
import json
import time
from collections.abc import Coroutine, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypedDict, TypeVar, cast

from google.protobuf.message import Message

from ._connection import Connection, Reply
from ._json import UNWRITABLE, dumps, object_text, why
from ._types import Caller, Changed, Decision, Object, Quota, ResultDecision, ServiceError, Verdict, failed_result
from .v1 import decision_pb2 as pb

T = TypeVar("T")

_POLL_SECONDS = 0.25
_VERDICTS: dict[int, Verdict] = {
    pb.VERDICT_ALLOW: "allow",
    pb.VERDICT_DENY: "deny",
    pb.VERDICT_RATE_LIMITED: "rate_limited",
    pb.VERDICT_APPROVAL_REQUIRED: "approval_required",
}


class DecideOptions(TypedDict, total=False):
    caller: Caller | None
    """Takes the place of the client's."""
    method: str
    """An MCP method other than tools/call. It has no tool, and its arguments are the request's params."""
    dry_run: bool
    """Nothing is spent or stored."""
    no_approval_request: bool
    """Your program asks a person itself."""
    checks_result: bool
    """You will give the agent only what `check_result` returns. Without this, a call with result rules is denied."""


class _CallerFields(TypedDict):
    grant: str
    server: str
    session: str
    claims_json: str


def finish(coroutine: Coroutine[object, None, T]) -> T:
    try:
        coroutine.send(None)
    except StopIteration as done:
        return cast(T, done.value)
    coroutine.close()
    raise RuntimeError("a blocking call was suspended")


@dataclass(frozen=True)
class Service:
    connection: Connection
    caller: Caller
    approval_wait: float
    blocking: bool

    async def _ask(self, method: str, request: Message, reply: type[Reply]) -> Reply:
        return await self.connection.ask(method, request, reply, blocking=self.blocking)

    def _who(self, caller: Caller | None) -> _CallerFields:
        who = caller or self.caller
        return {
            "grant": who.grant,
            "server": who.server,
            "session": who.session,
            "claims_json": object_text(who.claims),
        }

    async def decide(self, tool: str, arguments: Object | None, options: DecideOptions) -> Decision:
        if unknown := options.keys() - DecideOptions.__annotations__:
            raise TypeError(f"decide() got an unexpected keyword argument {min(unknown)!r}")
        caller = options.get("caller") or self.caller
        try:
            call = pb.DecideRequest(
                tool=tool,
                arguments_json=object_text(arguments),
                method=options.get("method"),
                dry_run=options.get("dry_run", False),
                no_approval_request=options.get("no_approval_request", False),
                results=pb.RESULT_SUPPORT_REPLACES if options.get("checks_result") else None,
                instance=caller.instance,
                **self._who(caller),
            )
        except UNWRITABLE as error:
            return Decision(reason=f"The call cannot be read: {why(error)}.")
        decision = await self._decide(call)
        return decision if call.dry_run else await self._wait(call, decision)

    async def _decide(self, call: pb.DecideRequest) -> Decision:
        try:
            return _decision(call, await self._ask("Decide", call, pb.DecideResponse))
        except ServiceError as error:
            return Decision(reason=str(error))
        except ArithmeticError:
            return Decision(reason="The decision service failed (a quota is not a number).")

    async def _wait(self, call: pb.DecideRequest, decision: Decision) -> Decision:
        """Polls by dry runs, which leave no record, and decides anew when their answer changes."""
        deadline = time.monotonic() + self.approval_wait
        while _held_as(decision) and (left := deadline - time.monotonic()) > 0:
            if self.blocking:
                time.sleep(min(left, _POLL_SECONDS))  # noqa: ASYNC251 - there is no event loop to block
            else:
                await asyncio.sleep(min(left, _POLL_SECONDS))
            probe = pb.DecideRequest(dry_run=True)
            probe.MergeFrom(call)
            if _held_as(await self._decide(probe)) != decision.approval_id:
                decision = await self._decide(call)
        return decision

    async def refund(self, decision: Decision, ran: bool) -> bool:
        token = decision._refund_token if ran else decision._undo_token or decision._refund_token
        if not token:
            return False
        return (await self._ask("Refund", pb.RefundRequest(refund_token=token), pb.RefundResponse)).refunded

    async def check_result(
        self,
        decision: Decision,
        result: Object | None = None,
        error: Object | None = None,
        *,
        unreadable: str = "",
        more: bool = False,
    ) -> ResultDecision:
        if not decision:
            return _withheld(decision.message)
        if not decision.needs_result:
            return ResultDecision(action="pass")
        request = pb.CheckResultRequest(
            call=decision._call, result_token=decision._result_token, unreadable=unreadable, more=more
        )
        try:
            request.result_json, request.error_json = object_text(result), object_text(error)
        except UNWRITABLE as cause:
            request.result_json, request.unreadable = "", why(cause)
        return await self._check(request)

    async def check_unknown_result(self, caller: Caller) -> ResultDecision:
        """Passes only if the caller's policies have no rule for any result."""
        return await self._check(pb.CheckResultRequest(call=pb.DecideRequest(**self._who(caller))))

    async def _check(self, request: pb.CheckResultRequest) -> ResultDecision:
        try:
            reply = await self._ask("CheckResult", request, pb.CheckResultResponse)
        except ServiceError as error:
            return _withheld(str(error))
        if reply.action == pb.RESULT_ACTION_PASS:
            return ResultDecision(action="pass")
        result = _object(reply.result_json) if request.result_json else None
        error_object = _object(reply.error_json) if request.error_json else None
        if reply.action == pb.RESULT_ACTION_REPLACE and (result is not None or error_object is not None):
            return ResultDecision(action="replace", result=result, error=error_object, rule=reply.rule)
        reason = reply.reason or "The decision service gave an answer that this client does not know."
        return _withheld(reason, reply.rule)

    async def filter_tools(self, names: Iterable[str], caller: Caller | None) -> list[str]:
        request = pb.FilterToolsRequest(tools=names, **self._who(caller))
        return list((await self._ask("FilterTools", request, pb.FilterToolsResponse)).tools)

    async def check_definitions(
        self, tools: Iterable[Mapping[str, Any]], instructions: str, caller: Caller | None
    ) -> Changed:
        definitions = [pb.ToolDefinition(name=tool["name"], definition_json=dumps(tool)) for tool in tools]
        request = pb.CheckDefinitionsRequest(tools=definitions, instructions=instructions, **self._who(caller))
        reply = await self._ask("CheckDefinitions", request, pb.CheckDefinitionsResponse)
        return Changed(tuple(reply.changed_tools), reply.changed_instructions)

    async def report_prompt(self, text: str, caller: Caller | None) -> None:
        request = pb.ReportPromptRequest(text=text.encode(errors="replace").decode(), **self._who(caller))
        await self._ask("ReportPrompt", request, pb.ReportPromptResponse)


def _held_as(decision: Decision) -> str:
    return decision.approval_id if decision.verdict == "approval_required" else ""


def _withheld(reason: str, rule: str = "") -> ResultDecision:
    return ResultDecision(action="withhold", result=failed_result(reason), reason=reason, rule=rule)


def _object(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text)
    except UNWRITABLE:
        return None
    return value if isinstance(value, dict) else None


def _decision(call: pb.DecideRequest, reply: pb.DecideResponse) -> Decision:
    if reply.verdict not in _VERDICTS:
        reason = f"The decision service gave a verdict that this client does not know ({reply.verdict})."
        return Decision(reason=reason, id=reply.decision_id)
    return Decision(
        verdict=_VERDICTS[reply.verdict],
        reason=reply.reason,
        rule=reply.rule,
        retry_after=reply.retry_after.ToNanoseconds() / 1e9,
        id=reply.decision_id,
        approval_id=reply.approval_id,
        policy=reply.policy,
        policy_revision=reply.policy_revision,
        quotas=tuple(
            Quota(q.rule, q.counter, Decimal(q.max), Decimal(q.remaining), q.reset_after.ToNanoseconds() / 1e9)
            for q in reply.quotas
        ),
        _refund_token=reply.refund_token,
        _undo_token=reply.undo_token,
        _result_token=reply.result_token,
        _call=call,
    )
