"""The guard of the OpenAI Agents SDK's function tools."""

import copy
from collections.abc import Callable, Iterable
from typing import Any

from agents import (
    FunctionTool,
    Tool,
    ToolGuardrailFunctionOutput,
    ToolOutputFileContent,
    ToolOutputGuardrail,
    ToolOutputGuardrailData,
    ToolOutputImage,
    ToolOutputText,
)
from agents.tool_context import ToolContext

from ._client import AsyncClient, Client
from ._json import UNWRITABLE
from ._run import View, run, view_all, view_block, view_value
from ._types import Caller, Refused

__all__ = ["guard"]

_PARTS = (ToolOutputText, ToolOutputImage, ToolOutputFileContent)
# The SDK turns a tool's exception into this text before the guard sees it.
_FAILURE = "An error occurred while running the tool"


def guard(
    tools: Iterable[Tool],
    client: Client | AsyncClient,
    *,
    caller: Callable[[ToolContext[Any]], Caller] | None = None,
) -> list[Tool]:
    """Returns copies of function tools that run only if Regent allows. The model reads a refusal as their output."""

    def guarded(tool: Tool) -> Tool:
        if not isinstance(tool, FunctionTool):
            raise TypeError(f"{tool.name} is not a function tool, so it cannot be guarded")
        invoke, service = tool.on_invoke_tool, client._async

        async def on_invoke_tool(context: ToolContext[Any], arguments: str) -> object:
            who = caller(context) if caller else None
            decision = await service.decide(tool.name, arguments, {"caller": who, "checks_result": True})
            try:
                return await run(service, decision, lambda: invoke(context, arguments), _view)
            except Refused as refusal:
                return _Refusal(refusal)

        copied = copy.copy(tool)
        copied.on_invoke_tool = on_invoke_tool
        if tool.output_json_schema is not None:
            copied.tool_output_guardrails = [ToolOutputGuardrail(_reject), *(tool.tool_output_guardrails or [])]
        return copied

    return [guarded(tool) for tool in tools]


class _Refusal(str):
    pass


def _reject(data: ToolOutputGuardrailData) -> ToolGuardrailFunctionOutput:
    """Only a guardrail's text may stand in for an output that has a schema."""
    if isinstance(data.output, _Refusal):
        return ToolGuardrailFunctionOutput.reject_content(str(data.output))
    return ToolGuardrailFunctionOutput.allow()


def _view(output: object) -> View[Any]:
    if isinstance(output, str):
        return View([output], next, failed=output.startswith(_FAILURE))
    items = output if isinstance(output, list | tuple) else [output]
    parts = [item.model_dump(exclude_none=True) if isinstance(item, _PARTS) else item for item in items]
    if parts and all(map(_is_part, parts)):
        return view_all([view_block(part) for part in parts])
    try:
        return view_value(output)
    except UNWRITABLE:
        return view_value(str(output))  # which is what the model would get


def _is_part(value: object) -> bool:
    """Tells a part of a message from a record that happens to have a `type`."""
    for part in _PARTS:
        if isinstance(value, dict) and value.get("type") == part.model_fields["type"].default:
            return value.keys() <= part.model_fields.keys()
    return False
