"""Remake licences/qt.txt from unpacked Qt sources: `python -m installer.qt_notices QTBASE QTSVG`.

Qt lists the code that it bundles in `qt_attribution.json` files, and its wheels hold none of their texts.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from installer.notices import TEXTS

MODULES = {"qtcore", "qtgui", "qtwidgets", "qtprintsupport", "qtsvg", "qtopengl", "qttestlib"}


def _listed(value: object) -> list:
    return value if isinstance(value, list) else [value] if value else []


def attributions(source: Path) -> Iterator[str]:
    for path in sorted(source.glob("src/**/qt_attribution*.json")):
        for part in _listed(json.loads(path.read_text(encoding="utf-8"), strict=False)):
            if part["QDocModule"] not in MODULES or "libs" not in part.get("QtParts", ["libs"]):
                continue
            keys = ("CopyrightFile", "LicenseFile", "LicenseFiles")
            files = [path.parent / name for key in keys for name in _listed(part.get(key))]
            if not (part.get("LicenseFile") or part.get("LicenseFiles")):
                names = re.split(" OR | AND ", part["LicenseId"])
                files += [source / "LICENSES" / f"{name}.txt" for name in names]
            yield f"---- {part['Name']} ({part['LicenseId']}) ----"
            yield from _listed(part.get("Copyright"))
            yield from (file.read_text(encoding="utf-8").strip() for file in files)


def main(sources: list[Path]) -> None:
    origin = f"Source: {', '.join(source.name for source in sources)}. Some parts serve other platforms only."
    parts = [text for source in sources for text in attributions(source)]
    # FreeType's own file only points to this text.
    parts += ["---- The FreeType Project License ----", (sources[0] / "LICENSES/FTL.txt").read_text("utf-8")]
    (TEXTS / "qt.txt").write_text("\n\n".join([origin, *parts]), encoding="utf-8")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
