"""The project document as the cells of a hidden sheet.

It is packed with gzip and base64, which no spreadsheet program rounds or rewrites, and whose checksum shows
any damage.
"""

import base64
import gzip
import io
import zlib
from collections.abc import Iterable

from wcdesk.model.project import ProjectFile
from wcdesk.storage.project import project_json
from wcdesk.storage.project.workbook import RECORD

_CELL_BYTES = 6000


def record_cells(file: ProjectFile) -> list[str]:
    buffer = io.BytesIO()
    with gzip.GzipFile(fileobj=buffer, mode="wb", compresslevel=1, mtime=0) as stream:
        stream.writelines(project_json.encode(file))
    packed = buffer.getvalue()
    return [
        base64.b64encode(packed[start : start + _CELL_BYTES]).decode("ascii")
        for start in range(0, len(packed), _CELL_BYTES)
    ]


def recorded_file(cells: Iterable[object]) -> ProjectFile:
    try:
        packed = b"".join(base64.b64decode(str(cell)) for cell in cells)
        with gzip.GzipFile(fileobj=io.BytesIO(packed)) as stream:
            document = project_json.within_limit(stream)
    except (ValueError, OSError, EOFError, zlib.error) as error:
        raise project_json.damaged(f"{RECORD}: {error}") from error
    return project_json.decode(document)
