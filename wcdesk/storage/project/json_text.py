"""Values to JSON and JSON to plain data, in steps so short that the window's thread is never kept waiting.

One call into C keeps the interpreter to itself until it returns, however long that is.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from pydantic_core import to_json

from wcdesk.model.packed import PACKING, Packed
from wcdesk.model.value import Value

_STEP = 20_000
"""Numbers at a time."""


def pieces(part: object) -> Iterator[bytes]:
    """The same JSON as pydantic's, field by field and a long array in slices."""
    if isinstance(part, np.ndarray):
        rows = max(_STEP * len(part) // max(part.size, 1), 1)
        yield b"["
        for start in range(0, len(part), rows):
            yield (b"," if start else b"") + to_json(
                part[start : start + rows].tolist(), inf_nan_mode="null"
            )[1:-1]
        yield b"]"
    elif isinstance(part, Value) or (isinstance(part, dict) and all(type(key) is str for key in part)):
        yield b"{"
        for index, (name, field) in enumerate(part.items() if isinstance(part, dict) else part):
            yield (b"," if index else b"") + to_json(name) + b":"
            packed = isinstance(part, Value) and PACKING in type(part).model_fields[name].metadata
            yield from pieces(Packed.of(field) if packed else field)
        yield b"}"
    elif isinstance(part, tuple) and part and isinstance(part[0], Value):
        for index, item in enumerate(part):
            yield b"," if index else b"["
            yield from pieces(item)
        yield b"]"
    else:
        yield to_json(part, fallback=np.ndarray.tolist, inf_nan_mode="null")


def parsed(document: bytes | bytearray) -> Any:
    text = document.decode(json.detect_encoding(document))
    if re.search(r"\\u[dD][89a-fA-F]", text):  # Half of a character would open, but never save.
        json.dumps(json.loads(text), ensure_ascii=False).encode("utf-8")
    # Hooks written in Python are where other threads get their turn during this one long call.
    return json.loads(text, parse_float=lambda digits: float(digits), object_hook=_with_arrays)


def _with_arrays(fields: dict[str, Any]) -> dict[str, Any]:
    for name, items in fields.items():
        if type(items) is list and items:
            row = items[0] if type(items[0]) is list and items[0] else items[:1]
            if len(items) * len(row) > _STEP and isinstance(row[0], float | None):
                rows = max(_STEP // len(row), 1)
                steps = [np.array(items[at : at + rows], float) for at in range(0, len(items), rows)]
                fields[name] = np.concatenate(steps)
    return fields
