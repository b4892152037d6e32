"""The guard of a plain function."""

import dataclasses
import functools
import inspect
import json
from collections.abc import Awaitable, Callable, Collection, Iterator
from typing import ParamSpec, TypeVar, cast

from ._client import AsyncClient, Client
from ._run import View, run, view_value
from ._service import Service, finish
from ._types import Caller

P = ParamSpec("P")
R = TypeVar("R")


def guard(
    client: Client | AsyncClient,
    *,
    name: str | None = None,
    omit: Collection[str] = ("self", "cls"),
    caller: Callable[[], Caller] | None = None,
) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Decorates a function, blocking or async, so that it raises Refused unless Regent allows the call and its result.

    The policy sees the arguments by name, with their defaults, less the parameters in `omit`.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        signature, tool = inspect.signature(function), name or function.__name__

        async def judged(
            service: Service, bound: inspect.BoundArguments, start: Callable[[], Awaitable[object]]
        ) -> object:
            who = caller() if caller else None
            decision = await service.decide(tool, _by_name(bound, omit), {"caller": who, "checks_result": True})
            return await run(service, decision, start, _view)

        @functools.wraps(function)
        def blocking(*args: P.args, **kwargs: P.kwargs) -> R:
            async def start() -> R:
                return function(*args, **kwargs)

            return cast(R, finish(judged(client._blocking, signature.bind(*args, **kwargs), start)))

        @functools.wraps(function)
        async def awaiting(*args: P.args, **kwargs: P.kwargs) -> object:
            def start() -> Awaitable[object]:
                return cast(Awaitable[object], function(*args, **kwargs))

            return await judged(client._async, signature.bind(*args, **kwargs), start)

        return cast(Callable[P, R], awaiting) if inspect.iscoroutinefunction(function) else blocking

    return decorate


def _by_name(bound: inspect.BoundArguments, omit: Collection[str]) -> dict[str, object]:
    bound.apply_defaults()
    named: dict[str, object] = {}
    for name, value in bound.arguments.items():
        if name in omit:
            continue
        given = value if bound.signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD else {name: value}
        if repeated := named.keys() & given.keys():
            raise TypeError(f"two arguments are named {min(repeated)!r}")
        named.update(given)
    return named


def _view(output: object) -> View[object]:
    """Keeps the function's return type: a redacted copy is plain data or a Pydantic model, as the original was."""
    plain = view_value(output)

    def rebuild(texts: Iterator[str]) -> object:
        data = plain.rebuild(texts)
        if validate := getattr(output, "model_validate", None):
            return validate(data)
        if isinstance(output, str) or json.loads(plain.texts[0]) == output:
            return data
        raise TypeError("the type cannot be made from JSON")

    return dataclasses.replace(plain, rebuild=rebuild)
