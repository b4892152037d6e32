"""What goes to Regent and what comes back."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal

from .v1.decision_pb2 import DecideRequest

Verdict = Literal["allow", "deny", "rate_limited", "approval_required"]
# A JSON object, or its text.
Object = Mapping[str, object] | str | bytes


@dataclass(frozen=True, kw_only=True)
class Caller:
    """Who is calling which server. None of it may come from something that the agent can vary."""

    grant: str = ""
    server: str = ""
    session: str = ""
    claims: Mapping[str, object] | None = None
    instance: str = ""


@dataclass(frozen=True)
class Quota:
    """What is left of one limit. `reset_after` is in seconds."""

    rule: str
    counter: str
    max: Decimal
    remaining: Decimal
    reset_after: float


@dataclass(frozen=True, kw_only=True)
class Decision:
    """The answer to one call. It is true only if the call may run."""

    verdict: Verdict = "deny"
    reason: str = ""
    rule: str = ""
    retry_after: float = 0
    """Seconds until a rate-limited call could pass, or 0 if waiting would not help."""
    id: str = ""
    approval_id: str = ""
    policy: str = ""
    policy_revision: str = ""
    quotas: tuple[Quota, ...] = ()
    _refund_token: str = field(default="", repr=False)
    _undo_token: str = field(default="", repr=False)
    _result_token: str = field(default="", repr=False)
    _call: DecideRequest | None = field(default=None, repr=False, compare=False)

    @property
    def allowed(self) -> bool:
        return self.verdict == "allow"

    def __bool__(self) -> bool:
        return self.allowed

    @property
    def needs_result(self) -> bool:
        """Whether the result must go to `check_result` before the agent gets it."""
        return bool(self._result_token)

    @property
    def message(self) -> str:
        """Tells the model why the call is not allowed, and what to do next. It is empty for an allowed call."""
        if self.allowed:
            return ""
        text = "Denied: " + (self.reason.strip() or "The policy does not allow this request.")
        steps = self._next_steps()
        if steps and text[-1] not in _SENTENCE_ENDS:
            text += "."
        return " ".join([text, *steps])

    def _next_steps(self) -> list[str]:
        steps = []
        if self.verdict == "rate_limited":
            if self.retry_after > 0:
                steps.append(f"Retry in {_duration(self.retry_after)}.")
            elif "waiting will not help" not in self.reason:
                steps.append("Waiting will not help.")
        elif self.verdict == "approval_required":
            if "approv" not in self.reason.lower():
                steps.append("A person must approve this call.")
            if self.approval_id:
                steps.append(
                    f"It is held as request {self.approval_id}; once that is approved, retry the call unchanged."
                )
        return steps


def _duration(seconds: float) -> str:
    unit, name = (3600, "hour") if seconds > 7200 else (60, "minute") if seconds > 120 else (1, "second")
    count = math.ceil(seconds / unit)
    return f"{count} {name}{'s' if count > 1 else ''}"


# Unicode's Sentence_Terminal property, which Python's library lacks.
_SENTENCE_ENDS = (
    "!.?\u0589\u061d\u061e\u061f\u06d4\u0700\u0701\u0702\u07f9\u0837\u0839\u083d\u083e\u0964\u0965\u104a\u104b"
    "\u1362\u1367\u1368\u166e\u1735\u1736\u1803\u1809\u1944\u1945\u1aa8\u1aa9\u1aaa\u1aab\u1b5a\u1b5b\u1b5e\u1b5f"
    "\u1b7d\u1b7e\u1c3b\u1c3c\u1c7e\u1c7f\u203c\u203d\u2047\u2048\u2049\u2e2e\u2e3c\u2e53\u2e54\u3002\ua4ff\ua60e"
    "\ua60f\ua6f3\ua6f7\ua876\ua877\ua8ce\ua8cf\ua92f\ua9c8\ua9c9\uaa5d\uaa5e\uaa5f\uaaf0\uaaf1\uabeb\ufe52\ufe56"
    "\ufe57\uff01\uff0e\uff1f\uff61\U00010a56\U00010a57\U00010f55\U00010f56\U00010f57\U00010f58\U00010f59\U00010f86"
    "\U00010f87\U00010f88\U00010f89\U00011047\U00011048\U000110be\U000110bf\U000110c0\U000110c1\U00011141\U00011142"
    "\U00011143\U000111c5\U000111c6\U000111cd\U000111de\U000111df\U00011238\U00011239\U0001123b\U0001123c\U000112a9"
    "\U0001144b\U0001144c\U000115c2\U000115c3\U000115c9\U000115ca\U000115cb\U000115cc\U000115cd\U000115ce\U000115cf"
    "\U000115d0\U000115d1\U000115d2\U000115d3\U000115d4\U000115d5\U000115d6\U000115d7\U00011641\U00011642\U0001173c"
    "\U0001173d\U0001173e\U00011944\U00011946\U00011a42\U00011a43\U00011a9b\U00011a9c\U00011c41\U00011c42\U00011ef7"
    "\U00011ef8\U00011f43\U00011f44\U00016a6e\U00016a6f\U00016af5\U00016b37\U00016b38\U00016b44\U00016e98\U0001bc9f"
    "\U0001da88"
)


@dataclass(frozen=True, kw_only=True)
class ResultDecision:
    """What the agent is to get: the original on "pass", and otherwise `result` or `error`."""

    action: Literal["pass", "replace", "withhold"]
    result: dict[str, Any] | None = None
    error: dict[str, Any] | None = None
    reason: str = ""
    rule: str = ""


@dataclass(frozen=True)
class Changed:
    """What is not as it was pinned."""

    tools: tuple[str, ...] = ()
    instructions: bool = False


class ServiceError(Exception):
    """Regent could not be asked, or gave no usable answer."""


class Refused(Exception):
    """A guard stopped a call or its result. The text is written for the model."""


class Denied(Refused):
    """The tool did not run."""

    def __init__(self, decision: Decision) -> None:
        super().__init__(decision)
        self.decision = decision

    def __str__(self) -> str:
        return self.decision.message


class Withheld(Refused):
    """The tool ran, and this stands in for what it returned or raised."""


def failed_result(text: str) -> dict[str, Any]:
    """A failed MCP tool result, which clients show to the model."""
    return {"resultType": "complete", "isError": True, "content": [{"type": "text", "text": text}]}
