"""A fresh Wine prefix that stands in for an office PC: Windows 10, Korean, with a Korean account name.

Wine 8 lacks a few parts of Windows that the libraries use. They are added to the prefix, never to the setup.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath

from installer.payload import ROOT, windows_environment

ACCOUNT = "주무관"
_GCC = "x86_64-w64-mingw32-gcc"
_RANDOM_BYTES = """
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport)
BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return SystemFunction036(data, size); }
"""


class Wine:
    def __init__(self, folder: Path, display: str) -> None:
        self.folder = folder
        self.drive = folder / "prefix" / "drive_c"
        self.home = self.drive / "users" / ACCOUNT
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("QT_", "LC_"))}
        self.environment = inherited | {
            "DISPLAY": display,
            "USER": ACCOUNT,
            "LOCPATH": str(folder),
            "LC_ALL": "ko_KR.UTF-8",
            "WINEPREFIX": str(folder / "prefix"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=;ucrtbase=n,b",
            "KMP_AFFINITY": "disabled",
        }

    def path(self, path: Path) -> str:
        return str(PureWindowsPath("C:/", path.relative_to(self.drive)))

    def run(self, *words: object, status: int = 0) -> str:
        done = subprocess.run(
            ["wine", *map(str, words)], env=self.environment, input=b"", capture_output=True, timeout=1800
        )
        output = (done.stdout + done.stderr).decode("utf-8", "replace")
        if done.returncode != status:
            raise SystemExit(f"{' '.join(map(str, words))} ended with {done.returncode}:\n{output}")
        return output

    def batch(self, line: str, status: int = 0) -> str:
        """Run a line exactly as typed. Wine would quote `/D=a b`, which a setup program does not accept."""
        script = self.drive / "line.cmd"
        script.write_bytes(f"@{line}\r\n@exit /b %errorlevel%\r\n".encode("cp949"))
        return self.run("cmd", "/c", self.path(script), status=status)

    def server(self, option: str) -> None:
        """`-w` waits for this prefix's programs to end, and `-k` ends them."""
        subprocess.run(["wineserver", option], env=self.environment, timeout=600)

    def prepare(self) -> None:
        subprocess.run(["localedef", "-i", "ko_KR", "-f", "UTF-8", self.folder / "ko_KR.UTF-8"], check=True)
        self.run("winecfg", "-v", "win10")
        self.server("-w")
        for link in [path for path in self.home.iterdir() if path.is_symlink()]:
            link.unlink()  # Wine links Desktop and Documents to the real ones.
            link.mkdir()

        system = self.drive / "windows" / "system32"
        parts = windows_environment(["icu=78", "ucrt=10.0.26100.0"]) / "Library" / "bin"
        for name in ("ucrtbase.dll", "icuuc78.dll", "icudt78.dll"):
            (system / name).unlink(missing_ok=True)
            shutil.copy(parts / name, system)
        compile_dll = [_GCC, "-shared", "-o"]
        subprocess.run(
            [*compile_dll, system / "bcryptprimitives.dll", "-xc", "-", "-ladvapi32"],
            input=_RANDOM_BYTES.encode(),
            check=True,
        )
        # Windows has ICU under plain names, and conda-forge's build puts its version after each.
        names = re.findall(rb"\0((?:ucnv|UCNV)_\w+)_78(?=\0)", (parts / "icuuc78.dll").read_bytes())
        forwards = [f"{name} = icuuc78.{name}_78" for name in sorted({name.decode() for name in names})]
        (self.folder / "icuuc.def").write_text("\n".join(["EXPORTS", *forwards]), encoding="ascii")
        subprocess.run([*compile_dll, system / "icuuc.dll", self.folder / "icuuc.def"], check=True)
        shutil.copy(ROOT / "resources" / "fonts" / "Pretendard-Regular.ttf", self.drive / "windows" / "Fonts")


@contextmanager
def office_pc(folder: Path) -> Iterator[Wine]:
    """With a 1366x768 screen of its own."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    screen = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1366x768x24"]
    with subprocess.Popen(screen, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        assert server.stdout
        wine = Wine(folder, f":{server.stdout.readline().strip()}")
        try:
            wine.prepare()
            yield wine
        finally:
            wine.server("-k")
            server.terminate()
