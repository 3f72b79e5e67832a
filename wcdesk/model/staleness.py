"""The one rule for whether a result may be shown as current."""

from typing import TypeVar

from wcdesk import __version__
from wcdesk.model.value import Value, fingerprint


class Result(Value):
    inputs: str = ""
    """The `digest_of` all that it was computed from. Empty is never current."""


AnyResult = TypeVar("AnyResult", bound=Result)


def digest_of(*inputs: object) -> str:
    """Another version of the program may compute another result, so its number counts as an input."""
    return fingerprint(__version__, *inputs)


def current(result: AnyResult | None, digest: str) -> AnyResult | None:
    return result if result is not None and result.inputs == digest else None
