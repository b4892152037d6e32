"""One gRPC channel, which serves both blocking and asyncio callers."""

import asyncio
import contextlib
import ipaddress
import re
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TypeVar

import grpc
from google.protobuf.message import DecodeError, Message

from ._types import ServiceError

File = str | PathLike[str]
Reply = TypeVar("Reply", bound=Message)

_OPTIONS = [
    # A repeated request could spend twice.
    ("grpc.enable_retries", 0),
    ("grpc.service_config_disable_resolution", 1),
    # gRPC's default backs off to two minutes, and every call in that time would be denied.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 5000),
    # A redacted result is as large as the server's limit lets it be.
    ("grpc.max_receive_message_length", -1),
]

_FAILURES = {
    grpc.StatusCode.UNAVAILABLE: "The decision service is unreachable",
    grpc.StatusCode.DEADLINE_EXCEEDED: "The decision service did not answer in time",
    grpc.StatusCode.CANCELLED: "The request to the decision service was cancelled",
    grpc.StatusCode.UNAUTHENTICATED: "The decision service refused this client",
    grpc.StatusCode.RESOURCE_EXHAUSTED: "The call is past a limit of the decision service",
}


@dataclass(frozen=True, kw_only=True)
class TLS:
    """PEM files. Without `ca_file`, gRPC's own authorities are trusted. The other two turn on mutual TLS."""

    ca_file: File | None = None
    cert_file: File | None = None
    key_file: File | None = None


class Connection:
    def __init__(
        self, address: str, tls: TLS | None, insecure: bool, token: str, token_file: File | None, timeout: float
    ) -> None:
        if token and token_file:
            raise ValueError("give a token or a token file, not both")
        if not timeout > 0:
            raise ValueError("the timeout must be above zero")
        self._token, self._token_file, self._timeout = token, token_file, timeout
        self._metadata()  # A bad token is reported at once.
        self._channel = _open(address, tls, insecure)

    def close(self) -> None:
        self._channel.close()

    def _metadata(self) -> tuple[tuple[str, str], ...]:
        if not self._token and not self._token_file:
            return ()
        token = (Path(self._token_file).read_text() if self._token_file else self._token).strip()
        if not re.fullmatch("[ -~]+", token):
            raise ValueError("the token must be one line of printable ASCII")
        return (("authorization", "Bearer " + token),)

    async def ask(self, method: str, request: Message, reply: type[Reply], *, blocking: bool) -> Reply:
        """Raises only ServiceError. If `blocking`, it never suspends."""
        try:
            call: grpc.UnaryUnaryMultiCallable[bytes, bytes]
            call = self._channel.unary_unary("/regent.v1.DecisionService/" + method)
            data, metadata = request.SerializeToString(), self._metadata()
            if blocking:
                return reply.FromString(call(data, self._timeout, metadata))
            return reply.FromString(await _result(call.future(data, self._timeout, metadata)))
        except grpc.RpcError as error:
            failure = _FAILURES.get(error.code(), "The decision service failed")
            raise ServiceError(f"{failure} ({error.details()}).") from error
        except (DecodeError, OSError, TypeError, ValueError) as error:
            raise ServiceError(f"The decision service failed ({error}).") from error


async def _result(future: "grpc.Future[bytes]") -> bytes:
    """Unlike grpc.aio, this ties the channel to no one event loop."""
    loop, done = asyncio.get_running_loop(), asyncio.Event()

    def wake(_: object) -> None:
        with contextlib.suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(done.set)

    future.add_done_callback(wake)
    try:
        await done.wait()
    finally:
        future.cancel()
    return future.result()


def _open(address: str, tls: TLS | None, insecure: bool) -> grpc.Channel:
    if address.startswith("unix:"):
        target, local = address, True
    elif match := re.fullmatch(r"(\[[^/\]]+\]|[^/:]*):(\d+)", address):
        host = match[1] or "localhost"
        target, local = f"dns:///{host}:{match[2]}", _is_loopback(host.strip("[]"))
    else:
        raise ValueError(f"the address {address!r} is not HOST:PORT or unix:PATH")
    options = [*_OPTIONS, ("grpc.enable_http_proxy", int(not local))]
    if tls:
        if bool(tls.cert_file) != bool(tls.key_file):
            raise ValueError("give both a certificate and its key")
        pems = [Path(file).read_bytes() if file else None for file in (tls.ca_file, tls.key_file, tls.cert_file)]
        if b"" in pems:
            raise ValueError("a TLS file is empty")
        return grpc.secure_channel(target, grpc.ssl_channel_credentials(*pems), options)
    if not local and not insecure:
        raise ValueError("an address beyond loopback needs TLS, or the insecure option if a mesh protects it")
    return grpc.insecure_channel(target, options)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
