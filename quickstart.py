"""Set wcdesk up in .venv and run the example or the tests. It needs only Python 3.11 or later."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
TASKS = {
    "example": (".", ["wcdesk", "example", "example"]),
    "test": (".[dev,neural]", ["pytest", "-n", "2"]),
}


def main(task: str = "", *options: str) -> int:
    if task not in TASKS or sys.version_info < (3, 11):
        sys.exit(f"{__doc__}\nUsage: python quickstart.py {'|'.join(TASKS)} [OPTIONS]")
    requirement, words = TASKS[task]
    venv.create(ROOT / ".venv", with_pip=True, symlinks=os.name != "nt")
    python = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin") / "python"
    install = [python, "-m", "pip", "install", "--quiet", "--editable", requirement]
    print("Installing into .venv; the first time takes a minute or two.", flush=True)
    return subprocess.call(install, cwd=ROOT) or subprocess.call([python, "-m", *words, *options], cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
