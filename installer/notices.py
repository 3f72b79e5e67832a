"""THIRD-PARTY-NOTICES.txt: the licence of everything that is shipped, and of the code inside it."""

import json
import re
from importlib.metadata import distributions
from pathlib import Path

HERE = Path(__file__).resolve().parent
TEXTS = HERE / "licences"
"""The texts that no shipped package carries. Each names its source."""
COMMON = Path("/usr/share/common-licenses")

CONTENTS = {
    # Each DLL, and each extension that links others' code in, with the notices that cover it.
    # A name is that of a wheel, of a conda package, or of a file in TEXTS or COMMON.
    "python3*.dll": "python",
    "*140*.dll": "vc14_runtime vcomp14",
    "DLLs/ffi-8.dll": "libffi",
    "DLLs/libbz2.dll": "bzip2",
    "DLLs/libcrypto-3-x64.dll": "openssl",
    "DLLs/libssl-3-x64.dll": "openssl",
    "DLLs/libexpat.dll": "libexpat",
    "liblzma*.dll": "liblzma",
    "sqlite3*.dll": "libsqlite",
    "zlib*.dll": "libzlib",
    "libscipy_openblas*.dll": "numpy scipy",
    "PySide6/*.dll": "LGPL-3 GPL-3 qt",
    "PySide6/plugins/*/*.dll": "LGPL-3 GPL-3 qt",
    "shiboken6/*.dll": "LGPL-3 GPL-3",
    "pyproj.libs/proj_9-*.dll": "pyproj nlohmann-json",
    "pyproj.libs/libcurl-*.dll": "libcurl",
    "pyproj.libs/tiff-*.dll": "libtiff",
    "pyproj.libs/jpeg62-*.dll": "libjpeg-turbo",
    "lib_lightgbm.dll": "lightgbm lightgbm-parts Apache-2.0 eigen MPL-2.0",
    "lxml/etree.*.pyd": "lxml libzlib LGPL-2.1",
    "contourpy/*.pyd": "contourpy pybind11",
    "pydantic_core/*.pyd": "pydantic_core rust-crates Apache-2.0",
    "python_calamine/*.pyd": "python-calamine rust-crates Apache-2.0",
    "torch/lib/c10.dll": "torch",
    "torch/lib/shm.dll": "torch",
    "torch/lib/torch*.dll": "torch intel-mkl",
    "torch/lib/libiomp*.dll": "intel-openmp",
    "torch/lib/uv.dll": "libuv",
}
PUBLIC_DOMAIN = {"libsqlite": ["SQLite is in the public domain."]}
TAKEN_UNDER_LGPL = {"PySide6_Essentials", "shiboken6"}
"""Their wheels carry only the commercial terms."""


def own_licences(python: Path, packages: Path) -> dict[str, list[str]]:
    """The texts that the packages bring themselves."""
    resources = HERE.parent / "resources"
    return {
        "Pretendard font": _read([resources / "fonts" / "LICENSE.txt"]),
        "Material Design Icons": _read([resources / "icons" / "LICENSE.txt"]),
        **_of_conda(python),
        **_of_wheels(packages),
        **PUBLIC_DOMAIN,
    }


def notices(own: dict[str, list[str]], shipped: list[Path]) -> str:
    texts = dict(own)
    for name in sorted(contents_of(shipped) - set(texts)):
        texts[name] = _read([file for file in (TEXTS / f"{name}.txt", COMMON / name) if file.exists()])
    if bare := [name for name, found in texts.items() if not found]:
        raise SystemExit(f"No licence text was found for {', '.join(bare)}.")
    parts = _read([HERE / "notices.txt"])
    for name, found in texts.items():
        parts += [f"{'=' * 78}\n{name}\n{'=' * 78}", *found]
    return "\n\n".join(parts)


def contents_of(files: list[Path]) -> set[str]:
    """The notices that these files call for. A DLL that is not in the table stops the build."""
    names: set[str] = set()
    for file in files:
        rows = [row for pattern, row in CONTENTS.items() if file.match(pattern)]
        if not rows and file.suffix.lower() == ".dll":
            raise SystemExit(f"{file.name} has no licence. Add it to CONTENTS in installer/notices.py.")
        names.update(" ".join(rows).split())
    return names


def _read(files: list[Path]) -> list[str]:
    return list(dict.fromkeys(file.read_text(encoding="utf-8") for file in files))


def _of_conda(python: Path) -> dict[str, list[str]]:
    texts = {}
    for path in sorted((python / "conda-meta").glob("*.json")):
        about = json.loads(path.read_text(encoding="utf-8"))
        folder = Path(about["extracted_package_dir"]) / "info" / "licenses"
        # Microsoft's licence comes as text, and again in two of Word's formats.
        files = [file for file in folder.rglob("*") if file.suffix.lower() not in (".docx", ".rtf")]
        texts[about["name"]] = _read(sorted(file for file in files if file.is_file()))
    return texts


def _of_wheels(packages: Path) -> dict[str, list[str]]:
    licence = re.compile(r"dist-info/licenses/|(^|/)(licen[cs]e|copying|notice)[^/]*$|license - ", re.I)
    texts = {}
    for wheel in sorted(distributions(path=[str(packages)]), key=lambda wheel: wheel.name.lower()):
        files = [packages / file for file in wheel.files or [] if file.suffix != ".py"]
        own = _read([file for file in files if licence.search(file.relative_to(packages).as_posix())])
        crates = [_crates(file) for file in files if file.name.endswith(".cyclonedx.json")]
        if wheel.name not in TAKEN_UNDER_LGPL:
            texts[wheel.name] = own and own + crates
    return texts


def _crates(bill_of_materials: Path) -> str:
    lines = ["It is built with these Rust crates:"]
    for crate in json.loads(bill_of_materials.read_text(encoding="utf-8"))["components"]:
        authors = crate.get("author", "its contributors")
        lines.append(
            f"{crate['name']} {crate['version']} ({crate['licenses'][0]['expression']}), by {authors}"
        )
    return "\n".join(lines)
