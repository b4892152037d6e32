"""JSON text that leaves nothing out: what cannot be written is an error."""

import dataclasses
import json
from collections.abc import Mapping
from datetime import date, time
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from uuid import UUID

from ._types import Object

# What writing a value, or putting its text in a message, may raise.
UNWRITABLE = (TypeError, ValueError, RecursionError)


def dumps(value: object) -> str:
    match value:
        case Enum():
            return dumps(value.value)
        case None | str() | int() | float():
            return json.dumps(value, allow_nan=False, ensure_ascii=False)
        case Decimal() if value.is_finite():
            return str(value)
        case Mapping():
            return "{" + ",".join([f"{_key(key)}:{dumps(item)}" for key, item in value.items()]) + "}"
        case list() | tuple() | set() | frozenset():
            return "[" + ",".join(map(dumps, value)) + "]"
        case date() | time():
            return dumps(value.isoformat())
        case PurePath() | UUID():
            return dumps(str(value))
    if dataclasses.is_dataclass(value):
        return dumps({field.name: getattr(value, field.name) for field in dataclasses.fields(value)})
    if dump := getattr(value, "model_dump", None):  # Pydantic, whose JSON mode would make text of a Decimal
        try:
            return dumps(dump())
        except TypeError:
            return dumps(dump(mode="json"))
    raise TypeError(f"a value of type {type(value).__name__} cannot be written as JSON")


def _key(key: object) -> str:
    text = dumps(key)
    return text if text.startswith('"') else dumps(text)


def object_text(value: Object | None) -> str:
    if value is None:
        return ""
    if isinstance(value, bytes):
        return value.decode()
    return value if isinstance(value, str) else dumps(value)


def why(error: Exception) -> str:
    """Words an error of UNWRITABLE without quoting the value."""
    if isinstance(error, UnicodeError):
        return "it is not valid UTF-8"
    return "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
