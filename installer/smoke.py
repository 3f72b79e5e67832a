"""Build the setup program, then install, use and remove it under Wine."""

import shutil
import subprocess
import sys
import time
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from importlib.util import source_from_cache
from pathlib import Path

import click
import numpy as np
import pandas as pd
import psutil
import pypdfium2
import shapefile
from pyproj import CRS, Transformer

from installer.build import PAYLOAD, build, neural_option, quick_option
from installer.payload import BUILD, HERE, ROOT, files_in
from installer.wine import Wine, office_pc
from wcdesk import __version__

OUT = BUILD / "smoke"
FLOWS = ["forecast", "expected", "lower95", "upper95"]
TOLERANCE = 0.005
"""How far each flow may be from Linux's, as a share of the forecast."""
KEY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\wcdesk"
STARTED = time.monotonic()


def check(passed: object, claim: str) -> None:
    if not passed:
        raise SystemExit(f"FAILED  {claim}")
    print(f"ok {time.monotonic() - STARTED:4.0f} s  {claim}", flush=True)


def eventually(look: Callable[[], object], seconds: int = 180) -> object:
    deadline = time.monotonic() + seconds
    while not (found := look()) and time.monotonic() < deadline:
        time.sleep(1)
    return found


def pdf_text(path: Path) -> str:
    return "".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path.read_bytes()))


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

    def set_up(self, setup: Path, options: str = "") -> None:
        shutil.copy(setup, self.wine.drive / "wcdesk-setup.exe")
        self.wine.batch(rf"C:\wcdesk-setup.exe /S {options}".strip())

    def install(self, setup: Path) -> None:
        self.set_up(setup, f"/SHORTCUT=no /D={self.wine.path(self.program)}")
        check(True, f"silent install into {self.wine.path(self.program)}: {self.wcdesk('--version').strip()}")

    def upgrade(self, earlier: Path, setup: Path) -> None:
        """Work with an earlier release, then install over it with no options."""
        self.install(earlier)
        folder = self.example.with_name("이전 버전")
        project = folder / "project.json"
        self.wcdesk(f"example {self.quoted(folder)} --no-window")
        with self.window(project):
            pass
        self.keep(project)

        self.set_up(setup)
        check(self.untouched(), "the upgrade keeps the projects and the settings")
        self.check_installed()
        self.probe("remembered", self.wine.path(project))
        self.wcdesk(f"forecast {self.quoted(project)} --out {self.quoted(folder)}")
        check(True, "the earlier release's project is remembered, opens and is forecast again")
        del self.kept[project], self.kept[self.settings]

    def keep(self, project: Path) -> None:
        """Note what no setup may touch, with copies of the project where it is most at risk."""
        for folder in (self.program, self.program / "runtime" / "Lib"):
            shutil.copy(project, folder / "우리 군.json")
            self.kept[folder / "우리 군.json"] = project.read_bytes()
        self.kept |= {path: path.read_bytes() for path in (project, self.settings)}

    def check_installed(self) -> None:
        wanted = {self.program / path.relative_to(PAYLOAD) for path in PAYLOAD.rglob("*")}
        found = set(self.program.rglob("*")) - {self.program / "uninstall-wcdesk.exe", *self.kept}
        compiled = {path for path in found if path.suffix == ".pyc"}
        found = {path for path in found - compiled if path.name != "__pycache__"}
        sources = {Path(source_from_cache(path)) for path in compiled}
        odd = sorted(str(path.relative_to(self.program)) for path in (found ^ wanted) | (sources - wanted))
        check(not odd, f"the folder holds this version's files and no others {odd[:5] or ''}")
        check(len(compiled) > 1000, f"{len(compiled)} modules were compiled at install")
        check(self.start_menu.exists() and not self.desktop.exists(), "the shortcuts are those asked for")
        check(__version__ in self.wine.run("reg", "query", KEY, "/v", "DisplayVersion"), "listed under Apps")
        check(__version__ in self.wcdesk("--version"), "the command line answers")

    def study(self, on_linux: Path) -> None:
        python = self.quoted(self.program / "runtime" / "pythonw.exe")
        line = rf'start "" /wait {python} C:\probe.py without_console {self.quoted(self.example)}'
        workers = self.workers_during(lambda: self.wine.batch(line))
        check(workers, "the example runs with worker processes, and with no console")
        text = pdf_text(self.example / "report.pdf")
        check("요약" in text and "방류량" in text, "the report holds Korean text")
        self.compare(self.example, on_linux)

    def exports(self) -> None:
        project, out = self.example / "project.json", self.example.with_name("내보내기")
        self.wcdesk(f"forecast {self.quoted(project)} --format hwpx --format docx --out {self.quoted(out)}")
        for name, part in (("report.hwpx", "Contents/section0.xml"), ("report.docx", "word/document.xml")):
            text = zipfile.Path(out / name, part).read_text(encoding="utf-8")
            check("요약" in text and "방류량" in text, f"a weekly run writes {name}")
        self.probe("workbook", self.wine.path(project))
        check(True, "the project survives the workbook format, and a save onto a file in use")

    def map(self) -> None:
        """A plane that rises eastwards, cut to a triangle that is given in another coordinate system."""
        folder = self.example.with_name("지도")
        folder.mkdir()
        lon, lat = np.random.default_rng(0).uniform((127.0, 35.0), (127.2, 35.2), (30, 2)).T
        wells = pd.DataFrame({"lon": lon, "lat": lat, "level": 100 * (lon - 126.9)})
        wells.to_csv(folder / "wells.csv", index=False)
        corners = [(127.0, 35.0), (127.0, 35.2), (127.2, 35.0), (127.0, 35.0)]
        with shapefile.Writer(folder / "경계") as boundary:
            boundary.field("name", "C")
            boundary.record("county")
            boundary.poly([list(Transformer.from_crs(4326, 5186, always_xy=True).itransform(corners))])
        (folder / "경계.prj").write_text(CRS(5186).to_wkt("WKT1_ESRI"), encoding="ascii")

        options = f"--value level --method prsk --boundary {self.quoted(folder / '경계.shp')}"
        self.wcdesk(f"map {self.quoted(folder / 'wells.csv')} {options} --out {self.quoted(folder)}")
        grid = pd.read_csv(folder / "estimates.csv")
        check((grid.lon + grid.lat).max() < 162.21, "a map is cut to a shapefile's boundary")
        check((grid.estimate - 100 * (grid.lon - 126.9)).abs().max() < 0.1, "it finds the true values")
        shutil.copy(folder / "map.png", OUT)
        check(self.colours(OUT / "map.png") > 100, f"its contours are drawn: {OUT.relative_to(ROOT)}/map.png")

    def compare(self, *folders: Path) -> None:
        keys = ["node", "model", "date"]
        ours, theirs = (pd.read_csv(f / "forecast.csv", index_col=keys).sort_index()[FLOWS] for f in folders)
        check(
            len(ours) and ours.index.equals(theirs.index), f"the same {len(ours)} forecast rows as on Linux"
        )
        apart = (ours - theirs).abs().div(theirs["forecast"], axis=0).max(skipna=False)
        for flow, share in apart.items():
            check(share <= TOLERANCE, f"{flow} is within {share:.3%} of Linux's; {TOLERANCE:.1%} is allowed")

    def tool(self, *words: object) -> str:
        done = subprocess.run(list(map(str, words)), env=self.wine.environment, capture_output=True)
        return done.stdout.decode("utf-8", "replace").strip()

    def colours(self, picture: Path) -> int:
        return int(self.tool("identify", "-format", "%k", picture))

    def title(self) -> str:
        shown = self.tool("xdotool", "search", "--onlyvisible", "--class", "pythonw", "getwindowname", "%@")
        return next((name for name in shown.splitlines() if "wcdesk" in name and "project" in name), "")

    @contextmanager
    def window(self, project: Path) -> Iterator[None]:
        with ThreadPoolExecutor(1) as thread:
            thread.submit(self.wine.batch, f'start "" {self.quoted(self.start_menu)} {self.quoted(project)}')
            try:
                opened = eventually(self.title)
                check(opened, f"the Start-menu shortcut opens the project in a window: {opened}")
                yield
                self.probe("close", self.title())
                check(eventually(lambda: not (self.title() or self.workers())), "it closes with its workers")
                self.wine.server("-w")
            finally:
                self.wine.server("-k")

    def open_project(self) -> None:
        project, picture = self.example / "project.json", OUT / "window.png"
        with self.window(project):
            refused = self.wcdesk(f"forecast {self.quoted(project)} --out {self.quoted(self.example)}", 2)
            check("이미 열려" in refused, "another process is told that the project is open")
            self.wine.batch(r"C:\wcdesk-setup.exe /S", status=3)
            check((self.program / "wcdesk.cmd").exists(), "the setup leaves a running wcdesk alone")
            self.tool("import", "-window", "root", picture)
            check(self.colours(picture) > 100, f"the window is drawn: {picture.relative_to(ROOT)}")

    def uninstall(self) -> None:
        self.keep(self.example / "project.json")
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
@click.option(
    "--upgrade-from",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="An earlier release's setup program, to install and work with first.",
)
def command(neural: bool, quick: bool, upgrade_from: Path | None) -> None:
    on_linux = OUT / "linux"
    shutil.rmtree(OUT, ignore_errors=True)
    example = [sys.executable, "-m", "wcdesk", "example", str(on_linux), "--no-window", "--lang", "ko"]
    subprocess.run(example, check=True, cwd=ROOT)
    setup = build(neural, quick)
    with office_pc(OUT / "wine") as wine:
        trial = Trial(wine)
        if upgrade_from:
            trial.upgrade(upgrade_from, setup)
        else:
            trial.install(setup)
            trial.check_installed()
        trial.probe("libraries", neural)
        check(True, f"every module imports; LightGBM, PROJ{' and PyTorch' if neural else ''} compute")
        trial.study(on_linux)
        trial.exports()
        trial.map()
        trial.open_project()
        trial.uninstall()
    shutil.rmtree(OUT / "wine")
    print("The smoke test passed, under Wine.")


if __name__ == "__main__":
    command()
