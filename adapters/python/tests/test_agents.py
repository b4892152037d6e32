"""The real frameworks, with a model that makes one scripted call after another."""

import asyncio
from collections.abc import Callable
from typing import Annotated, Self

import pytest
from agents import Agent, Runner, ToolOutputText, WebSearchTool, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call
from conftest import Service
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import InjectedToolCallId, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt
from pydantic import BaseModel

from regent import Client, langchain, openai_agents

Calls = list[tuple[str, dict[str, object]]]
Tools = list[Callable[..., object]]


def run_openai(client: Client, tools: Tools, calls: Calls, **options: object) -> list[object]:
    steps = [[function_call(name, arguments, call_id=f"c{i}")] for i, (name, arguments) in enumerate(calls)]
    model = ScriptedModel([*steps, [assistant_message("Done.")]])
    guarded = openai_agents.guard([function_tool(each, **options) for each in tools], client)
    asyncio.run(Runner.run(Agent(name="test", model=model, tools=guarded), "Go."))
    return [item["output"] for item in model.calls[-1].input if item.get("type") == "function_call_output"]


class ScriptedChat(GenericFakeChatModel):
    def bind_tools(self, *_: object, **__: object) -> Self:
        return self


def langchain_agent(client: Client, tools: Tools, calls: Calls, **options: object) -> object:
    steps = [AIMessage("", tool_calls=[{"name": n, "args": a, "id": f"c{i}"}]) for i, (n, a) in enumerate(calls)]
    model = ScriptedChat(messages=iter([*steps, AIMessage("Done.")]))
    tools = [tool(each, description="A tool.") for each in tools]
    return create_agent(model, tools, middleware=[langchain.guard(client)], **options)


def tool_contents(state: dict[str, list[object]]) -> list[object]:
    return [message.content for message in state["messages"] if isinstance(message, ToolMessage)]


def run_langchain(client: Client, tools: Tools, calls: Calls) -> list[object]:
    return tool_contents(langchain_agent(client, tools, calls).invoke({"messages": ["Go."]}))


def run_langchain_async(client: Client, tools: Tools, calls: Calls) -> list[object]:
    return tool_contents(asyncio.run(langchain_agent(client, tools, calls).ainvoke({"messages": ["Go."]})))


@pytest.mark.parametrize("run", [run_openai, run_langchain, run_langchain_async])
def test_what_the_model_reads(run: Callable[..., list[object]], client: Client, service: Service) -> None:
    paid = []

    def pay(amount: int) -> str:
        paid.append(amount)
        return "Paid."

    def read(text: str) -> str:
        return text

    calls = [("pay", {"amount": n}) for n in (5, 900)] + [
        ("read", {"text": t}) for t in ("000-12-3456", "CONFIDENTIAL")
    ]
    assert run(client, [pay, read], calls) == [
        "Paid.",
        "Denied: Pay at most 500.",
        "[REDACTED]",
        "That is confidential.",
    ]
    service.stop()
    assert run(client, [pay], calls[:1])[0].startswith("Denied: The decision service is unreachable")
    assert paid == [5]


def test_openai_failure_is_no_success(client: Client) -> None:
    def check(text: str) -> str:
        if text == "bad":
            raise ValueError(text)
        return "Fine."

    def ship(text: str) -> str:
        return text

    calls = [(name, {"text": text}) for name in ("check", "ship") for text in ("good", "bad")]
    assert run_openai(client, [check, ship], calls)[2:] == ["good", "Denied: Check it first."]


class Person(BaseModel):
    number: str


@pytest.mark.parametrize(
    "output",
    [
        ToolOutputText(text="000-12-3456"),
        [{"type": "text", "text": "000-12-3456"}],
        {"type": "file", "owner": "000-12-3456"},
        Person(number="000-12-3456"),
        b"000-12-3456",
    ],
)
def test_openai_outputs(client: Client, output: object) -> None:
    def read() -> object:
        return output

    seen = str(run_openai(client, [read], [("read", {})]))
    assert "[REDACTED]" in seen and "3456" not in seen


def test_openai_output_schema(client: Client) -> None:
    def read(text: str) -> Person:
        return Person(number=text)

    calls = [("read", {"text": "000-12-3456"}), ("read", {"text": "CONFIDENTIAL"})]
    assert run_openai(client, [read], calls, output_type=Person) == ['{"number":"[REDACTED]"}', "That is confidential."]


def test_openai_hosted_tool_is_not_left_open(client: Client) -> None:
    with pytest.raises(TypeError, match="not a function tool"):
        openai_agents.guard([WebSearchTool()], client)


def test_langchain_command_after_an_interrupt(client: Client) -> None:
    def read(call_id: Annotated[str, InjectedToolCallId]) -> Command:
        text = interrupt("Is it CONFIDENTIAL?")
        return Command(update={"messages": [ToolMessage([{"type": "text", "text": text}], tool_call_id=call_id)]})

    agent = langchain_agent(client, [read], [("read", {})], checkpointer=InMemorySaver())
    config = {"configurable": {"thread_id": "1"}}
    assert "__interrupt__" in agent.invoke({"messages": ["Go."]}, config)
    assert tool_contents(agent.invoke(Command(resume="000-12-3456"), config)) == [
        [{"type": "text", "text": "[REDACTED]"}]
    ]
