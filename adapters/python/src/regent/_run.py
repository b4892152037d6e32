"""Running a tool that is not MCP's between its decision and the check of its result."""

import json
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ._json import UNWRITABLE, dumps, why
from ._service import Service
from ._types import Decision, Denied, Withheld

T = TypeVar("T")

INTERNAL_ERROR = -32603
MEDIA = ("image", "image_url", "audio", "video", "file")


@dataclass(frozen=True)
class View(Generic[T]):
    """The texts in a tool's output, and how to make the output again from their redacted copies."""

    texts: Sequence[str]
    rebuild: Callable[[Iterator[str]], T]
    failed: bool = False


def view_value(value: object) -> View[Any]:
    """Reads a string as itself, and anything else as JSON."""
    if isinstance(value, str):
        return View([value], next)
    return View([dumps(value)], lambda texts: json.loads(next(texts)))


def view_all(views: Sequence[View[T]]) -> View[list[T]]:
    texts = [text for view in views for text in view.texts]
    return View(texts, lambda new: [view.rebuild(new) for view in views], any(view.failed for view in views))


def view_block(block: object) -> View[Any]:
    """Reads one part of a message. As in MCP, media are not read."""
    match block:
        case {"type": "text", "text": str(text), **rest}:
            return View([text], lambda texts: {**rest, "type": "text", "text": next(texts)})
        case {"type": kind} if kind in MEDIA:
            return View([], lambda _: block)
    return view_value(block)


async def run(
    service: Service,
    decision: Decision,
    tool: Callable[[], Awaitable[T]],
    view: Callable[[T], View[T]],
    signals: tuple[type[Exception], ...] = (),
) -> T:
    """Raises Refused in place of what the agent may not have. `signals` steer a framework, and are not results."""
    if not decision:
        raise Denied(decision)
    if not decision.needs_result:
        return await tool()
    try:
        output = await tool()
    except signals:
        raise
    except Exception as error:
        checked = await service.check_result(decision, error={"code": INTERNAL_ERROR, "message": str(error)})
        if checked.action == "pass":
            raise
        message = (checked.error or {}).get("message", checked.reason)
    else:
        return await _check(service, decision, output, view)
    raise Withheld(message)  # Out here, the original is not its context.


async def _check(service: Service, decision: Decision, output: T, view: Callable[[T], View[T]]) -> T:
    try:
        seen = view(output)
    except UNWRITABLE as error:
        checked = await service.check_result(decision, unreadable=why(error))
    else:
        content = [{"type": "text", "text": text} for text in seen.texts]
        checked = await service.check_result(decision, {"content": content, "isError": seen.failed})
        if checked.action == "replace" and checked.result:
            try:
                return seen.rebuild(iter([part["text"] for part in checked.result["content"]]))
            except (*UNWRITABLE, KeyError, StopIteration):
                pass
    if checked.action == "pass":
        return output
    raise Withheld(
        checked.reason or "The call ran, but its result is withheld: the redacted copy does not fit its type."
    )
