"""Gather what the setup program installs: Python, the libraries and wcdesk."""

import hashlib
import re
import shutil
import subprocess
import sys
from pathlib import Path

from installer.notices import notices, own_licences

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
BUILD = ROOT / "build"
CACHE = BUILD / "cache"
_WINDOWS_WHEELS = ["--no-deps", "--platform=win_amd64", "--python-version=3.11", "--only-binary=:all:"]

_UNUSED_PYTHON = """
    Lib/test Lib/idlelib Lib/tkinter Lib/turtledemo Lib/turtle.py Lib/ensurepip Lib/lib2to3 Lib/venv
    Lib/site-packages Lib/**/__pycache__ DLLs/_tkinter.pyd DLLs/_test* DLLs/_ctypes_test* DLLs/*.pdb
    vcamp140.dll vccorlib140.dll
"""
_UNUSED_LIBRARIES = """
    bin share **/tests **/*.pyi **/*.lib **/*.a **/*.c **/*.h **/*.cpp **/*.hpp **/*.pyx **/*.pxd **/*.pxi
    **/*.tp torch/include torch/share torch/bin/*.exe setuptools/*.exe *.dist-info/licenses
    **/__pycache__ pyqtgraph/examples PySide6/*140*.dll shiboken6/*140*.dll
"""
_QT_MODULES = "Core|Gui|Widgets|PrintSupport|Svg|SvgWidgets|OpenGL|OpenGLWidgets|Test"
_QT_KEPT = re.compile(
    rf"[^/]+\.py|support/.*|pyside6\.abi3\.dll|Qt6?({_QT_MODULES})\.(dll|pyd)|translations/qtbase_(ko|en)\.qm"
    r"|plugins/(styles/.*|\w+/q(windows|offscreen|svg|svgicon|ico|jpeg)\.dll)"
)


def gather(folder: Path, neural: bool) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    runtime = folder / "runtime"
    packages = runtime / "Lib" / "site-packages"
    python = windows_environment(pins("runtime.txt"))
    _copy_python(python, runtime)
    _install(pins("requirements.txt") + (pins("requirements-neural.txt") if neural else []), packages)
    licences = own_licences(python, packages)
    _prune(packages)
    (folder / "THIRD-PARTY-NOTICES.txt").write_text(
        notices(licences, files_in(runtime)), encoding="utf-8-sig", newline="\r\n"
    )

    sources = shutil.ignore_patterns("__pycache__", ".*")
    shutil.copytree(ROOT / "wcdesk", packages / "wcdesk", ignore=sources)
    shutil.copytree(ROOT / "resources", packages / "wcdesk" / "resources", ignore=sources)
    shutil.copy(ROOT / "resources" / "icon.ico", folder / "wcdesk.ico")
    (folder / "wcdesk.cmd").write_bytes(b'@"%~dp0runtime\\python.exe" -m wcdesk %*\r\n')


def pins(name: str) -> list[str]:
    lines = (HERE / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def windows_environment(packages: list[str]) -> Path:
    """These conda-forge packages and no others, unpacked for Windows."""
    folder = CACHE / f"conda-{hashlib.sha256(' '.join(packages).encode()).hexdigest()[:12]}"
    if not (folder / "complete").exists():
        shutil.rmtree(folder, ignore_errors=True)
        create = ["micromamba", "create", "-yq", "-r", str(CACHE / "mamba"), "-p", str(folder), "--no-deps"]
        subprocess.run(
            [*create, "--platform=win-64", "--override-channels", "-c", "conda-forge", *packages], check=True
        )
        (folder / "complete").touch()
    return folder


def _copy_python(python: Path, runtime: Path) -> None:
    for name in ("Lib", "DLLs"):
        shutil.copytree(python / name, runtime / name)
    # The Visual C++ and OpenMP runtimes go beside python.exe, where every library finds them.
    for file in (*python.glob("*.exe"), *python.glob("*.dll")):
        shutil.copy(file, runtime)
    for file in (python / "Library" / "bin").glob("*.dll"):
        if not (runtime / file.name).exists():
            shutil.copy(file, runtime / "DLLs")
    _remove(runtime, _UNUSED_PYTHON)
    # With this file Python ignores the registry, PYTHONPATH and any other Python on the PC.
    (runtime / "python311._pth").write_bytes(b"Lib\r\nDLLs\r\nLib\\site-packages\r\n")


def _install(requirements: list[str], packages: Path) -> None:
    pip, wheels = [sys.executable, "-m", "pip", "-qq"], str(CACHE / "wheels")
    install = [*pip, "install", *_WINDOWS_WHEELS, "--no-index", "-f", wheels, "--no-compile", f"-t{packages}"]
    if subprocess.run([*install, *requirements], stderr=subprocess.DEVNULL).returncode:
        subprocess.run([*pip, "download", *_WINDOWS_WHEELS, "-d", wheels, *requirements], check=True)
        subprocess.run([*install, *requirements], check=True)


def _prune(packages: Path) -> None:
    _remove(packages, _UNUSED_LIBRARIES)
    qt = packages / "PySide6"
    for file in files_in(qt):
        if not _QT_KEPT.fullmatch(file.relative_to(qt).as_posix()):
            file.unlink()
    for file in (packages / "babel" / "locale-data").glob("*.dat"):
        if file.stem not in ("root", "ko", "ko_KR", "en", "en_US", "en_US_POSIX"):
            file.unlink()


def _remove(folder: Path, patterns: str) -> None:
    for pattern in patterns.split():
        for path in list(folder.glob(pattern)):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())
