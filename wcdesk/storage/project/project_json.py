"""The project document: one JSON object with a format version, which both encodings carry.

The window saves and opens on a thread, so the work goes node by node.
"""

import json
import time
from collections.abc import Callable, Iterator
from datetime import date
from io import BufferedIOBase
from typing import Any, TypeVar

from pydantic import ValidationError

from wcdesk.model.issued import Issue
from wcdesk.model.language import N_
from wcdesk.model.problem import Refusal, refusal
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.results import Results
from wcdesk.model.studies.forecast import NodeResult
from wcdesk.model.value import Value
from wcdesk.storage.project import json_text

FORMAT = "wcdesk"


def _to_version_2(plain: dict[str, Any]) -> dict[str, Any]:
    from wcdesk.storage.project.version_2 import migrate  # With the importer, it would slow the start.

    return migrate(plain)


MIGRATIONS: list[Callable[[dict[str, Any]], dict[str, Any]]] = [_to_version_2]
"""The first turns the plain data of version 1 into version 2, and so on. Long lists of numbers are arrays."""
FIRST_DAY, LAST_DAY = date(1800, 1, 1), date(2999, 12, 31)
MAX_MEGABYTES = 500
_ISSUED = b'\n"issued": ['

Part = TypeVar("Part", bound=Value)


def version() -> int:
    return len(MIGRATIONS) + 1


def damaged(cause: object) -> Refusal:
    message = N_(
        "The project is damaged and was left untouched ({cause}). "
        'Open the copy beside it that has "previous" in its name, or one in its "backups" folder.'
    )
    return refusal("damaged", message, cause=str(cause)[:200])


def not_a_project() -> Refusal:
    return refusal(
        "not-a-project", N_("This is not a wcdesk project. To load measurements from it, import it instead.")
    )


def encode(file: ProjectFile) -> Iterator[bytes]:
    """The document in pieces. One too large to be opened again is refused here."""
    size = 0
    for piece in _pieces(file):
        check_size(size := size + len(piece))
        yield piece


def _header() -> bytes:
    return f'{{"format": "{FORMAT}", "version": {version()},'.encode()


def _pieces(file: ProjectFile) -> Iterator[bytes]:
    """A line for each node's result and each issued forecast."""
    yield _header() + f' "origin": {json.dumps(file.origin)},\n'.encode()
    yield b'"project": '
    yield from json_text.pieces(file.project)
    yield b',\n"results": {'
    for name, part in file.results:
        if name != "nodes":
            yield f'"{name}": '.encode()
            yield from json_text.pieces(part)
            yield b",\n"
    yield b'"nodes": {'
    for index, (node, result) in enumerate(file.results.nodes.items()):
        yield f"{',' if index else ''}\n{json.dumps(node)}: {result.for_saving().model_dump_json()}".encode()
    yield b"}}," + _ISSUED
    for index, issue in enumerate(file.issued):
        yield f"{',' if index else ''}\n{issue.model_dump_json()}".encode()
    yield b"]}\n"


def within_limit(stream: BufferedIOBase) -> bytearray:
    document = bytearray()
    while piece := stream.read(2**20):
        document += piece
        check_size(len(document))
    return document


def check_size(size: int) -> None:
    if size > MAX_MEGABYTES * 2**20:
        message = N_("The project is larger than {limit} MB. Split it, or remove data that you do not need.")
        raise refusal("too-large", message, limit=MAX_MEGABYTES)


def _issues_apart(document: bytes | bytearray) -> tuple[bytes | bytearray, list[bytes]]:
    """The rest, and the issues' lines if they stand as we write them. Pydantic reads lines faster."""
    rest, _marker, issued = document.rpartition(_ISSUED + b"\n")
    lines = bytes(issued).removesuffix(b"]}\n").split(b",\n")
    if rest.startswith(_header()) and all(line[:1] + line[-1:] == b"{}" for line in lines):
        return rest + _ISSUED + b"]}", lines
    return document, []


def decode(document: bytes | bytearray) -> ProjectFile:
    document, lines = _issues_apart(document)
    try:
        plain = json_text.parsed(document)
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise damaged(error) from error
    plain = _migrated(plain)
    parts = {"origin": str, "project": dict, "results": dict, "issued": list}
    if {name: type(part) for name, part in plain.items()} != parts:
        raise damaged(", ".join(parts))
    results, issued = plain["results"], plain["issued"] + lines
    if type(nodes := results.get("nodes")) is not dict:
        raise damaged("results.nodes")
    results["nodes"] = {node: _part(NodeResult, nodes.pop(node), f"results.{node}") for node in list(nodes)}
    return ProjectFile(
        origin=plain["origin"],
        project=_coherent(_part(Project, plain["project"], "project")),
        results=_part(Results, results, "results"),
        issued=tuple(_part(Issue, issue, f"issued.{index}") for index, issue in enumerate(issued)),
    )


def _migrated(plain: Any) -> dict[str, Any]:
    if not isinstance(plain, dict) or plain.pop("format", None) != FORMAT:
        raise not_a_project()
    saved = plain.pop("version", None)
    if type(saved) is not int or saved < 1:
        raise damaged("version")
    if saved > version():
        message = N_(
            "The project was saved by a newer wcdesk (format {saved}; this one reads up to {known}) "
            "and was left untouched. Install the newer version to open it."
        )
        raise refusal("newer-format", message, saved=saved, known=version())
    for migrate in MIGRATIONS[saved - 1 :]:
        try:
            plain = migrate(plain)
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            raise damaged(error) from error
    return plain


def _part(kind: type[Part], plain: Any, place: str) -> Part:
    time.sleep(0.0001)  # Between these long calls, the window needs a turn at the interpreter.
    try:
        return kind.model_validate_json(plain) if isinstance(plain, bytes) else kind.model_validate(plain)
    except ValidationError as error:
        first = error.errors()[0]
        raise damaged(f"{'.'.join(map(str, (place, *first['loc'])))}: {first['msg']}") from error
    except (ArithmeticError, LookupError, TypeError) as error:
        raise damaged(f"{place}: {error}") from error


def _coherent(project: Project) -> Project:
    """Refuse what passes field by field but would lose a node or fill the memory with blank days."""
    if len({node.id for node in project.nodes}) < len(project.nodes):
        raise damaged("project.nodes.id")
    for node in project.nodes:
        for record in (node, *node.others.values()):
            days, room = [record.raw.start, *record.decisions], (LAST_DAY - record.raw.start).days + 1
            if min(days) < FIRST_DAY or max(days) > LAST_DAY or len(record.raw) > room:
                raise damaged(f"{node.name}: {min(days)} ~ {max(days)}")
    return project
