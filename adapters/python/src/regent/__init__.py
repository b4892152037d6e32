"""Ask Regent before an AI agent's tool runs."""

from ._client import AsyncClient, Client
from ._connection import TLS
from ._function import guard
from ._types import Caller, Changed, Decision, Denied, Quota, Refused, ResultDecision, ServiceError, Withheld

__all__ = [
    "TLS",
    "AsyncClient",
    "Caller",
    "Changed",
    "Client",
    "Decision",
    "Denied",
    "Quota",
    "Refused",
    "ResultDecision",
    "ServiceError",
    "Withheld",
    "guard",
]
