"""A large array, held and saved compressed, so that a project with millions of readings opens at once."""

import base64
import hashlib
import math
import zlib
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, PlainSerializer, model_validator

from wcdesk.model.value import Numbers, Value

MAX_DECIMALS = 6
MAX_SCALED = 2.0**52  # Whole numbers are exact up to here.


class Packed(Value):
    """Lossless. Decimal numbers are stored as whole differences, which suits registers; others bit by bit."""

    dtype: Literal["bool", "int64", "float64"]
    shape: tuple[int, ...]
    decimals: int | None
    text: str
    """Base64 of zlib of the codes' bytes, the lowest byte of all codes first."""
    digest: str
    """It shows damage on opening, and stands for the array in fingerprints."""

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if self.digest != _digest(self.shape, self.decimals, self.text):
            raise ValueError("the packed numbers do not match their checksum")
        return self

    @classmethod
    def of(cls, array: np.ndarray) -> Self:
        values = np.asarray(array, float).ravel()
        known = ~np.isnan(values)
        decimals = _decimals(values[known])
        if decimals is None:
            codes = values.view("<u8")
        else:
            steps = np.diff(np.round(values[known] * 10**decimals).astype(np.int64), prepend=0)
            codes = np.zeros(len(values), "<u8")
            codes[known] = ((steps << 1) ^ (steps >> 63)) + 1  # Zigzag, with zero kept for a blank.
        width = (int(codes.max(initial=0)).bit_length() + 7) // 8
        planes = codes.view(np.uint8).reshape(-1, 8).T[:width]
        text = base64.b64encode(zlib.compress(planes.tobytes(), 3)).decode("ascii")
        dtype = {"b": "bool", "f": "float64"}.get(array.dtype.kind, "int64")
        return cls(
            dtype=dtype,
            shape=array.shape,
            decimals=decimals,
            text=text,
            digest=_digest(array.shape, decimals, text),
        )

    @property
    def array(self) -> np.ndarray:
        """Unpacked anew each time."""
        size = math.prod(self.shape)
        planes = np.frombuffer(zlib.decompress(base64.b64decode(self.text)), np.uint8)
        parts = np.zeros((size, 8), np.uint8)
        for place, plane in enumerate(planes.reshape(-1, size) if size else ()):
            parts[:, place] = plane
        if self.decimals is None:
            values = parts.view("<f8").ravel()
        else:
            codes = parts.view("<i8").ravel()
            zigzag = np.maximum(codes - 1, 0)
            values = np.where(codes, ((zigzag >> 1) ^ -(zigzag & 1)).cumsum() / 10**self.decimals, np.nan)
        return values.astype(self.dtype, copy=False).reshape(self.shape)


def _unpacked(saved: Any) -> Any:
    return Packed.model_validate(saved).array if isinstance(saved, dict) else saved


PACKING = PlainSerializer(lambda array: Packed.of(array).model_dump(), when_used="json")
PackedNumbers = Annotated[Numbers, BeforeValidator(_unpacked), PACKING]
"""An array that is at hand in memory, and packed only in a file."""


def _decimals(values: np.ndarray) -> int | None:
    """The fewest that write every value exactly."""
    largest = np.abs(values).max(initial=0)
    for decimals in range(MAX_DECIMALS + 1):
        if largest * 10**decimals < MAX_SCALED and all(
            (np.round(part * 10**decimals) / 10**decimals == part).all() for part in (values[::97], values)
        ):
            return decimals
    return None


def _digest(shape: tuple[int, ...], decimals: int | None, text: str) -> str:
    return hashlib.sha256(f"{shape}{decimals}{text}".encode()).hexdigest()[:24]
