"""The base of every model type: immutable, validated, and plain data when saved."""

import hashlib
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


def _frozen(numbers: Any) -> Floats:
    try:
        array = np.array(numbers, dtype=float)
    except TypeError as error:
        raise ValueError("not an array of numbers") from error
    if array.ndim == 0:
        raise ValueError("not an array of numbers")
    array[np.isinf(array)] = np.nan
    array.flags.writeable = False
    return array


def _plain(array: Floats) -> Any:
    return np.where(np.isnan(array), np.array(None), array).tolist()


Numbers = Annotated[Floats, PlainValidator(_frozen), PlainSerializer(_plain, when_used="json")]
"""A read-only array of any shape. NaN is a blank, and is saved as null."""


def rounded(values: Floats) -> Floats:
    """To six significant digits, which keeps files short whatever the size of the plant."""
    scale = 10 ** np.clip(5 - np.floor(np.log10(np.abs(values) + 1e-12)), 0, 9)
    return np.round(values * scale) / scale


def _same(a: object, b: object) -> bool:
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        return a is b or a.size == b.size == 0 or np.array_equal(a, b, equal_nan=True)
    return a is b or bool(a == b)


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def but(self, **changes: Any) -> Self:
        """A validated copy with some fields changed."""
        return type(self)(**{**self.__dict__, **changes})

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and all(
            _same(v, other.__dict__[k]) for k, v in self.__dict__.items()
        )


def fingerprint(*parts: object) -> str:
    """A digest of values, at single precision so that a trip through Excel leaves it unchanged."""
    digest = hashlib.blake2b(digest_size=12)

    def add(part: object) -> None:
        if isinstance(part, np.ndarray | float):
            digest.update(np.nan_to_num(np.float32(part) + 0, nan=-np.inf).tobytes())
        elif isinstance(part, Value):
            add(part.__dict__)
        elif isinstance(part, dict):
            add(sorted(part.items()))
        elif isinstance(part, tuple | list):
            for item in part:
                add(item)
        else:
            digest.update(str(part).encode())
        digest.update(b"|")

    add(parts)
    return digest.hexdigest()
