"""Blocks packed into text, so that an issued report keeps its wording and figures in every later release.

Saved projects hold the tags below and the blocks' field names: add to them, but never rename one.
"""

import base64
import json
import re
import zlib
from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

import numpy as np

from wcdesk.model.language import N_
from wcdesk.model.problem import refusal
from wcdesk.reports.document import blocks as b

KINDS: dict[str, type] = {
    "title": b.Title,
    "heading": b.Heading,
    "text": b.Text,
    "column": b.Column,
    "table": b.Table,
    "line": b.Line,
    "points": b.Points,
    "bars": b.Bars,
    "band": b.Band,
    "level": b.Level,
    "surface": b.Surface,
    "chart": b.Chart,
    "row": b.Row,
    "details": b.Details,
    "break": b.PageBreak,
}
TAGS = {kind: tag for tag, kind in KINDS.items()}
MAX_BYTES = 200_000_000


def _plain(item: Any) -> Any:
    if type(item) in TAGS:
        return {"is": TAGS[type(item)], **vars(item)}
    if isinstance(item, date):
        return {"is": "time" if isinstance(item, datetime) else "day", "value": item.isoformat()}
    if isinstance(item, np.ndarray) and item.dtype.kind == "M":
        return {"is": "times", "value": np.diff(item.astype("M8[s]").astype(np.int64), prepend=0).tolist()}
    if isinstance(item, np.ndarray):
        # Seven digits are finer than any printer draws.
        return {
            "is": "numbers",
            "shape": item.shape,
            "value": " ".join(f"{x:.7g}" for x in item.ravel().tolist()),
        }
    return item.item() if isinstance(item, np.generic) else list(item)


def _restored(fields: dict[str, Any]) -> Any:
    match tag := fields.pop("is"):
        case "day":
            return date.fromisoformat(fields["value"])
        case "time":
            return datetime.fromisoformat(fields["value"])
        case "times":
            return np.cumsum(fields["value"], dtype=np.int64).astype("M8[s]")
        case "numbers":
            return np.array(fields["value"].split(), dtype=float).reshape(fields["shape"])
        case "title":  # Release 1.0.0 did not record the language.
            fields.setdefault("language", "ko" if re.search("[가-힣]", fields["text"]) else "en")
        case "table":
            fields["strong_rows"] = frozenset(fields["strong_rows"])
    return KINDS[tag](**fields)


def pack(blocks: Sequence[b.Block]) -> str:
    return base64.b64encode(zlib.compress(json.dumps(blocks, default=_plain).encode())).decode("ascii")


def unpack(packed: str) -> list[b.Block]:
    try:
        text = zlib.decompressobj().decompress(base64.b64decode(packed), MAX_BYTES)
        return list(json.loads(text, object_hook=_restored))
    except (ValueError, KeyError, TypeError, zlib.error) as error:
        message = N_("This issued report is damaged. Open an earlier copy of the project to print it.")
        raise refusal("damaged-report", message) from error
