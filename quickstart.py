"""Set wcdesk up in .venv and run the example or the tests. It needs only Python 3.11 or later."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
TASKS = {
    "example": (".", ["wcdesk", "example", "example"]),
    "test": (".[dev,neural]", ["pytest", "-n", "2"]),
}
# Wheels cannot bring these. Qt and LightGBM need the first; a real window needs the second too.
DEBIAN = "libegl1 libgl1 libfontconfig1 libdbus-1-3 libxkbcommon0 libgomp1"
DEBIAN_SCREEN = "libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0"


def install_system_libraries() -> None:
    packages = DEBIAN.split() + (DEBIAN_SCREEN.split() if os.environ.get("DISPLAY") else [])
    if shutil.which("apt-get") and subprocess.run(["dpkg", "-s", *packages], capture_output=True).returncode:
        print("Installing system libraries:", *packages, flush=True)
        apt = ["sudo"] * (os.geteuid() != 0) + ["apt-get", "-qq"]
        subprocess.call([*apt, "update"])
        subprocess.call([*apt, "install", "--yes", *packages])


def main(task: str = "", *options: str) -> int:
    if task not in TASKS or sys.version_info < (3, 11):
        sys.exit(f"{__doc__}\nUsage: python quickstart.py {'|'.join(TASKS)} [OPTIONS]")
    requirement, words = TASKS[task]
    install_system_libraries()
    print("Installing into .venv; the first time takes a minute or two.", flush=True)
    venv.create(ROOT / ".venv", with_pip=True, symlinks=os.name != "nt")
    python = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin") / "python"
    install = [python, "-m", "pip", "install", "--quiet", "--editable", requirement]
    return subprocess.call(install, cwd=ROOT) or subprocess.call([python, "-m", *words, *options], cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
