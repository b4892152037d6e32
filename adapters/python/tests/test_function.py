import asyncio
from dataclasses import dataclass

import pytest
from conftest import Service
from pydantic import BaseModel

from regent import Caller, Client, Denied, Withheld, guard


class Person(BaseModel):
    number: str


@dataclass
class Record:
    number: str


def test_arguments_are_named(client: Client, service: Service) -> None:
    paid = []

    class Bank:
        @guard(client)
        def pay(self, amount: int = 900) -> None:
            paid.append(amount)

    @guard(client, name="pay")
    async def loosely(**arguments: int) -> None:
        paid.append(arguments["amount"])

    Bank().pay(5)
    asyncio.run(loosely(amount=6))
    for call in (Bank().pay, lambda: Bank().pay(501), lambda: asyncio.run(loosely(amount=501))):
        with pytest.raises(Denied, match=r"^Denied: Pay at most 500\.$"):
            call()
    service.stop()
    with pytest.raises(Denied, match="unreachable"):
        Bank().pay(7)
    assert paid == [5, 6]


def test_caller(client: Client) -> None:
    assert guard(client, name="admin", caller=lambda: Caller(claims={"role": "admin"}))(lambda: "ran")() == "ran"


def test_results_keep_their_type(client: Client) -> None:
    def read(value: object) -> object:
        return guard(client, name="read")(lambda: value)()

    harmless = Record("none")
    assert read(harmless) is harmless
    assert read("Ann 000-12-3456") == "Ann [REDACTED]"
    assert read({"n": ["000-12-3456", 2**70]}) == {"n": ["[REDACTED]", 2**70]}
    assert read(Person(number="000-12-3456")) == Person(number="[REDACTED]")
    for value, says in [(Record("000-12-3456"), "type"), ("CONFIDENTIAL", "confidential"), (iter("a"), "JSON")]:
        with pytest.raises(Withheld, match=says):
            read(value)


def test_exceptions_are_checked(client: Client) -> None:
    @guard(client)
    def read(text: str) -> None:
        raise LookupError(text)

    with pytest.raises(LookupError):
        read("nobody")
    with pytest.raises(Withheld, match=r"^no \[REDACTED\]$") as raised:
        read("no 000-12-3456")
    assert raised.value.__context__ is None
