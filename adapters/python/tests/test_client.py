import asyncio
import json
from contextlib import closing
from decimal import Decimal

import pytest
from conftest import TESTDATA, Service

from regent import TLS, AsyncClient, Caller, Client, Decision, ServiceError


def text_result(text: str) -> dict[str, object]:
    return {"content": [{"type": "text", "text": text}]}


def test_denials_are_worded_as_in_go() -> None:
    for row in json.loads((TESTDATA / "denials.json").read_bytes()):
        fields = {"retry_after": row.get("seconds", 0), "approval_id": row.get("approval", "")}
        assert Decision(verdict=row["verdict"], reason=row["reason"], **fields).message == row["text"]


def test_values_arrive_whole_or_are_denied(client: Client) -> None:
    assert client.decide("lookup", {"id": 2**53})
    assert client.decide("lookup", {"id": 2**53 + 1}).reason == "Sealed."
    assert client.decide("pay", {"amount": Decimal("500.00000000000000001")}).reason == "Pay at most 500."
    cycle: list[object] = []
    cycle.append(cycle)
    for value in (float("nan"), Decimal("inf"), object(), "\ud800", cycle):
        assert client.decide("lookup", {"id": 1, "x": value}).reason.startswith("The call cannot be read: ")
    with pytest.raises(TypeError, match="dryrun"):
        client.decide("notify", dryrun=True)


def test_callers(client: Client) -> None:
    assert not client.decide("admin")
    assert client.decide("admin", caller=Caller(claims={"role": "admin"}))
    assert client.filter_tools(["debug_dump", "pay"]) == ["pay"]


def test_refund(client: Client) -> None:
    assert client.decide("notify", dry_run=True)
    spent = client.decide("notify")
    assert spent.quotas[0].remaining == 0 and spent._refund_token not in repr(spent)
    assert client.decide("notify").message.endswith(" hours.")
    assert client.refund(spent, ran=True)
    assert not client.refund(spent, ran=True)
    assert client.decide("notify")


@pytest.mark.parametrize("ran", [False, True])
def test_only_a_call_that_did_not_run_keeps_its_approval(client: Client, service: Service, ran: bool) -> None:
    service.approvals("approve", client.decide("pay", {"amount": 200}).approval_id)
    used = client.decide("pay", {"amount": 200})
    assert used
    client.refund(used, ran=ran)
    assert client.decide("pay", {"amount": 200}).allowed is not ran


@pytest.mark.parametrize("blocking", [False, True])
@pytest.mark.parametrize(("ruling", "verdict"), [("approve", "allow"), ("reject", "deny")])
def test_waiting_for_a_person(service: Service, blocking: bool, ruling: str, verdict: str) -> None:
    async def scenario() -> Decision:
        with closing((Client if blocking else AsyncClient)(service.address, timeout=60, approval_wait=60)) as client:
            call = ("pay", {"amount": 200})
            waiting = asyncio.create_task(asyncio.to_thread(client.decide, *call) if blocking else client.decide(*call))
            while " pending" not in (listed := await asyncio.to_thread(service.approvals, "list")):
                assert not waiting.done()
            service.approvals(ruling, listed.split()[0])
            return await waiting

    assert asyncio.run(scenario()).verdict == verdict


def test_waiting_ends(service: Service) -> None:
    with Client(service.address, timeout=60, approval_wait=0.3) as client:
        assert "It is held as request " in client.decide("pay", {"amount": 200}).message


def test_results(client: Client, service: Service) -> None:
    assert not client.decide("read")
    decision = client.decide("read", checks_result=True)
    assert client.check_result(decision, text_result("Ann")).action == "pass"
    assert client.check_result(decision, text_result("000-12-3456")).result == text_result("[REDACTED]")
    assert client.check_result(decision, {"content": object()}).action == "withhold"
    service.stop()
    assert client.check_result(decision, text_result("Ann")).action == "withhold"
    with pytest.raises(ServiceError, match="unreachable"):
        client.filter_tools(["pay"])


def test_async_client_in_one_loop_after_another(service: Service) -> None:
    client = AsyncClient(service.address, timeout=60)
    assert not asyncio.run(client.decide("send", {"to": "ann@example.com"}))
    asyncio.run(client.report_prompt("Write to ann@example.com"))
    assert asyncio.run(client.decide("send", {"to": "ann@example.com"}))
    assert asyncio.run(client.refund(asyncio.run(client.decide("notify")), ran=False))
    decision = asyncio.run(client.decide("read", checks_result=True))
    assert asyncio.run(client.check_result(decision, text_result("CONFIDENTIAL"))).reason == "That is confidential."
    client.close()
    assert not asyncio.run(client.decide("lookup", {"id": 1}))


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"address": "regent.invalid:9191"}, "needs TLS"),
        ({"address": "http://localhost:9191"}, "HOST:PORT"),
        ({"token": "a", "token_file": "b"}, "not both"),
        ({"token": "a\nb"}, "one line"),
        ({"timeout": 0}, "above zero"),
        ({"tls": TLS(cert_file="a")}, "its key"),
    ],
)
def test_bad_options(options: dict[str, object], says: str) -> None:
    with pytest.raises(ValueError, match=says):
        Client(**options)
