"""Time every feature, through the command line and the window, at the usual size and ten times it."""

import subprocess
import sys

FEATURES = (
    "study",
    "importing",
    "store",
    "report",
    "summary",
    "window",
    "pages",
    "meters",
    "monthly",
    "bod",
    "maps",
)

if __name__ == "__main__":
    failed = []
    for feature in FEATURES:
        print(f"\n{feature}", flush=True)
        # A process each, so that one's memory and warm caches do not count for the next.
        if subprocess.call([sys.executable, "-m", f"benchmarks.{feature}"]):
            failed.append(feature)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
