"""MCP calls that continue after input_required, which are charged and approved once."""

import hashlib
import json
import time
from collections import deque
from dataclasses import dataclass, replace

from ._types import Decision

# Each round may run the tool again.
_MAX_ROUNDS = 16
_MAX_OPEN = 1024
# How long a person may take to give the input.
_SECONDS = 3600


@dataclass(frozen=True, eq=False)
class Round:
    """One sending of an allowed call."""

    decision: Decision
    number: int = 0
    key: bytes = b""
    expires: float = 0


class Rounds:
    """Leave to send calls once more. It is kept here, as a client could copy or make up any requestState."""

    def __init__(self) -> None:
        self._open: deque[Round] = deque(maxlen=_MAX_OPEN)

    def expect(self, last: Round, call: object, state: object) -> None:
        if last.number < _MAX_ROUNDS:
            # The call comes again with the next round, and may be large.
            decision = replace(last.decision, _call=None, _refund_token="", _undo_token="")
            self._open.append(Round(decision, last.number + 1, _key(call, state), time.monotonic() + _SECONDS))

    def take(self, call: object, state: object, now: Decision) -> Round | None:
        """Returns the round that a request is due, unless a dry run shows that the policy has come to refuse it."""
        key = _key(call, state)
        due = next((each for each in self._open if each.key == key and each.expires > time.monotonic()), None)
        if due is None or now.verdict == "deny" or now.verdict == "approval_required" and not due.decision.approval_id:
            return None
        self._open.remove(due)
        if sent := now._call:
            sent.dry_run = sent.no_approval_request = False
        return replace(due, decision=replace(due.decision, _call=sent))


def _key(call: object, state: object) -> bytes:
    return hashlib.sha256(json.dumps([call, state or ""], sort_keys=True, default=repr).encode()).digest()
