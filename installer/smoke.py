"""Build the setup program, then install, use, upgrade and remove it under Wine."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import click
import pandas as pd
import psutil
import pypdfium2

from installer.build import PAYLOAD, build, neural_option, pack, quick_option
from installer.payload import BUILD, HERE, ROOT, files_in
from installer.wine import Wine, office_pc
from wcdesk import __version__

OUT = BUILD / "smoke"
TOLERANCES = {"forecast": 0.005, "lower95": 0.005, "upper95": 0.005}
"""As shares of the forecast."""
KEY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\wcdesk"
RETIRED = Path("runtime/Lib/site-packages/wcdesk/analysis/maps")
"""The package that the pretended next version no longer has."""


def check(passed: object, claim: str) -> None:
    if not passed:
        raise SystemExit(f"FAILED  {claim}")
    print(f"ok      {claim}", flush=True)


def eventually(look: Callable[[], object], seconds: int = 180) -> object:
    deadline = time.monotonic() + seconds
    while not (found := look()) and time.monotonic() < deadline:
        time.sleep(1)
    return found


class Trial:
    def __init__(self, wine: Wine) -> None:
        self.wine = wine
        self.program = wine.home / "물순환 도구" / "wcdesk"
        self.example = wine.home / "Documents" / "예제 군"
        self.start_menu = wine.home / "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/wcdesk.lnk"
        self.desktop = wine.home / "Desktop" / "wcdesk.lnk"
        self.settings = wine.home / "AppData/Local/wcdesk/window.ini"
        self.kept: dict[Path, bytes] = {}
        shutil.copy(HERE / "probe.py", wine.drive)

    def quoted(self, path: Path) -> str:
        return f'"{self.wine.path(path)}"'

    def wcdesk(self, words: str, status: int = 0) -> str:
        return self.wine.batch(f"{self.quoted(self.program / 'wcdesk.cmd')} {words}", status)

    def probe(self, *words: object) -> None:
        self.wine.run(self.program / "runtime" / "python.exe", r"C:\probe.py", *words)

    def workers_during(self, action: Callable[[], object]) -> int:
        seen = set()
        with ThreadPoolExecutor(1) as thread:
            running = thread.submit(action)
            while not running.done():
                seen |= self.workers()
                time.sleep(0.3)
            running.result()
        return len(seen)

    def workers(self) -> set[int]:
        found = set()
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                words = " ".join(process.cmdline())
                if "--multiprocessing-fork" in words and self.wine.path(self.program) in words:
                    found.add(process.pid)
        return found

    def install(self, setup: Path, neural: bool) -> None:
        shutil.copy(setup, self.wine.drive / "wcdesk-setup.exe")
        self.wine.batch(rf"C:\wcdesk-setup.exe /S /SHORTCUT=no /D={self.wine.path(self.program)}")
        whole = all((self.program / file.relative_to(PAYLOAD)).is_file() for file in files_in(PAYLOAD))
        check(whole, f"silent install into {self.wine.path(self.program)}")
        check(self.start_menu.exists() and not self.desktop.exists(), "the shortcuts are those asked for")
        check(__version__ in self.wine.run("reg", "query", KEY, "/v", "DisplayVersion"), "listed under Apps")
        check(__version__ in self.wcdesk("--version"), "the command line answers")
        self.probe("libraries", neural)
        check(True, f"every module imports; LightGBM, PROJ{' and PyTorch' if neural else ''} compute")

    def study(self, on_linux: Path) -> None:
        workers = self.workers_during(lambda: self.wcdesk(f"example {self.quoted(self.example)} --no-window"))
        check(workers, "the example runs, with worker processes")
        pages = pypdfium2.PdfDocument((self.example / "report.pdf").read_bytes())
        text = "".join(page.get_textpage().get_text_range() for page in pages)
        check("요약" in text and "방류량" in text, f"the report's {len(pages)} pages hold Korean text")
        self.compare(self.example, on_linux)

        quiet = self.example.with_name("콘솔 없이")
        python = self.quoted(self.program / "runtime" / "pythonw.exe")
        line = rf'start "" /wait {python} C:\probe.py without_console {self.quoted(quiet)}'
        check(self.workers_during(lambda: self.wine.batch(line)), "workers also run with no console")
        self.compare(quiet, on_linux)
        self.probe("workbook", self.wine.path(self.example / "project.json"))
        check(True, "the project survives the workbook format, and a save onto a file in use")

    def compare(self, *folders: Path) -> None:
        keys, flows = ["node", "model", "date"], list(TOLERANCES)
        ours, theirs = (pd.read_csv(f / "forecast.csv", index_col=keys).sort_index()[flows] for f in folders)
        check(
            len(ours) and ours.index.equals(theirs.index), f"the same {len(ours)} forecast rows as on Linux"
        )
        apart = (ours - theirs).abs().div(theirs["forecast"], axis=0).max(skipna=False)
        for flow, most in TOLERANCES.items():
            check(
                apart[flow] <= most,
                f"{flow} is at most {apart[flow]:.2%} from Linux's; {most:.0%} is allowed",
            )

    def window(self) -> None:
        def output(*words: object) -> str:
            done = subprocess.run(list(map(str, words)), env=self.wine.environment, capture_output=True)
            return done.stdout.decode("utf-8", "replace").strip()

        def title() -> str:
            shown = output("xdotool", "search", "--onlyvisible", "--class", "pythonw", "getwindowname", "%@")
            return next((name for name in shown.splitlines() if "wcdesk" in name and "project" in name), "")

        project = self.example / "project.json"
        with ThreadPoolExecutor(1) as thread:
            thread.submit(self.wine.batch, f'start "" {self.quoted(self.start_menu)} {self.quoted(project)}')
            try:
                opened = eventually(title)
                time.sleep(10)
                output("import", "-window", "root", OUT / "window.png")
                check(opened, f"the Start-menu shortcut opens the project in a window: {opened}")
                colours = int(output("identify", "-format", "%k", OUT / "window.png"))
                check(colours > 100, f"the window is drawn: {(OUT / 'window.png').relative_to(ROOT)}")
                refused = self.wcdesk(f"forecast {self.quoted(project)} --out {self.quoted(self.example)}", 2)
                check("이미 열려" in refused, "another process is told that the project is open")
                self.wine.batch(r"C:\wcdesk-setup.exe /S", status=3)
                check((self.program / "wcdesk.cmd").exists(), "the setup leaves a running wcdesk alone")
                self.probe("close", title())
                check(eventually(lambda: not title() and not self.workers()), "it closes with its workers")
                self.wine.server("-w")
            finally:
                self.wine.server("-k")

    def upgrade(self) -> None:
        for path in (self.program / "우리 군.json", self.program / "runtime" / "Lib" / "우리 군.json"):
            shutil.copy(self.example / "project.json", path)
            self.kept[path] = path.read_bytes()
        self.kept[self.settings] = self.settings.read_bytes()

        later = OUT / "next-version"
        shutil.copytree(PAYLOAD, later, copy_function=os.link)
        shutil.rmtree(later / RETIRED)
        about = later / RETIRED.parents[1] / "__init__.py"
        about.unlink()
        about.write_text('__version__ = "99.0.0"\n', encoding="utf-8")
        pack(later, self.wine.drive / "wcdesk-setup.exe", "99.0.0", compress=False)
        shutil.rmtree(later)

        check(any((self.program / RETIRED).rglob("*.pyc")), "modules were compiled at install")
        self.wine.batch(r"C:\wcdesk-setup.exe /S")
        check("99.0.0" in self.wcdesk("--version"), "the next version installs in the same place")
        check(not (self.program / RETIRED).exists(), "no stale module is left, compiled or not")
        check(self.untouched() and not self.desktop.exists(), "projects, settings and shortcuts are kept")

    def uninstall(self) -> None:
        self.wine.batch(f"{self.quoted(self.program / 'uninstall-wcdesk.exe')} /S")
        self.wine.server("-w")
        left = [file.name for file in files_in(self.program) if file not in self.kept]
        check(not left and self.untouched(), f"uninstalling leaves only the projects {left[:5] or ''}")
        self.wine.run("reg", "query", KEY, status=1)
        check(not self.start_menu.exists(), "the shortcut and the entry under Apps are gone")

    def untouched(self) -> bool:
        return all(path.exists() and path.read_bytes() == content for path, content in self.kept.items())


@click.command(help=__doc__)
@neural_option
@quick_option
def command(neural: bool, quick: bool) -> None:
    on_linux = OUT / "linux"
    shutil.rmtree(OUT, ignore_errors=True)
    example = [sys.executable, "-m", "wcdesk", "example", str(on_linux), "--no-window", "--lang", "ko"]
    subprocess.run(example, check=True, cwd=ROOT)
    setup = build(neural, quick)
    with office_pc(OUT / "wine") as wine:
        trial = Trial(wine)
        trial.install(setup, neural)
        trial.study(on_linux)
        trial.window()
        trial.upgrade()
        trial.uninstall()
    shutil.rmtree(OUT / "wine")
    print("The smoke test passed, under Wine.")


if __name__ == "__main__":
    command()
