"""python -m benchmarks.year [FOLDER] [--short] [--seed N]. An unfinished run's folder is continued."""

import argparse
import os
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from wcdesk.workers.cores import one_thread_a_process


def main() -> None:
    one_thread_a_process()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from benchmarks.year.county import County
    from benchmarks.year.post import Post
    from benchmarks.year.run import live
    from benchmarks.year.scores import scores
    from benchmarks.year.script import SHORT, YEAR

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--short", action="store_true")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    folder = options.folder or Path(tempfile.mkdtemp(prefix="wcdesk-year-"))
    # The window's recent files and autosaves are not the user's own.
    os.environ |= {f"XDG_{kind}_HOME": str(folder / "user") for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    print(f"In {folder}")

    post, told = Post(County(SHORT if options.short else YEAR, options.seed)), 0
    for diary, seen in live(post, folder):
        print(
            f"Week {seen.week}: {time.process_time():.0f} s of CPU so far",
            *diary.faults[told:],
            sep="\n  ",
            flush=True,
        )
        told = len(diary.faults)
    print(scores(post.county, diary.issued).round(1).to_string())
    print("Answers to held files:", dict(Counter(diary.answers)))
    sys.exit(f"Faults: {told}" if told else 0)


if __name__ == "__main__":
    main()
