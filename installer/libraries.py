"""Check that the payload brings every DLL that Windows lacks.

Wine has its own Visual C++ and OpenMP runtimes, so a run under Wine would not notice one missing.
"""

import re
import subprocess
from itertools import takewhile
from pathlib import Path

from installer.payload import files_in

_PART_OF_WINDOWS = re.compile(
    r"(api-ms-win-.*|advapi32|authz|bcrypt|bcryptprimitives|cabinet|comdlg32|crypt32|d3d9|d3d11|d3d12|dbghelp"
    r"|dwmapi|dwrite|dxgi|gdi32|icuuc|imagehlp|imm32|iphlpapi|kernel32|mpr|msi|msvcrt|netapi32|ntdll|ole32"
    r"|oleaut32|psapi|rpcrt4|secur32|setupapi|shcore|shell32|shlwapi|uiautomationcore|user32|userenv|uxtheme"
    r"|version|winmm|wintrust|ws2_32|wtsapi32)\.dll|winspool\.drv"
)
_AFTER_IMPORTS = ("There is an export table", "The Function Table")
_VISUAL_CPP = re.compile(r"[a-z]+140(_\w+)?\.dll")


def missing_libraries(runtime: Path) -> dict[str, str]:
    """Each absent DLL with one file that needs it."""
    binaries = [file for file in files_in(runtime) if file.suffix.lower() in (".dll", ".pyd", ".exe")]
    anywhere = {file.name.lower() for file in binaries}
    beside_python = {file.name.lower() for file in binaries if file.parent == runtime}
    missing = {}
    for file in binaries:
        for name in _imports(file):
            shipped = beside_python if _VISUAL_CPP.fullmatch(name) else anywhere
            if name not in shipped and not _PART_OF_WINDOWS.fullmatch(name):
                missing[name] = file.name
    return missing


def _imports(binary: Path) -> list[str]:
    dump = ["x86_64-w64-mingw32-objdump", "-p", str(binary)]
    with subprocess.Popen(dump, stdout=subprocess.PIPE, encoding="latin-1") as listing:
        assert listing.stdout
        # The tables that follow the imports take many times as long to print.
        head = "".join(takewhile(lambda line: not line.startswith(_AFTER_IMPORTS), listing.stdout))
    if "file format pei-" not in head:
        raise SystemExit(f"objdump cannot read {binary}.")
    return re.findall(r"dll name: (\S+)", head.lower())
