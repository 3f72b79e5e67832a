"""How soon the window appears, and each thing that an officer does in it, at 4, 35 and 350 plants."""

import subprocess
import sys
import time
from functools import partial
from statistics import median

from PySide6.QtWidgets import QApplication, QFileDialog

from benchmarks.desk import LARGE, TENFOLD, USUAL, Action, Desk, county, started
from benchmarks.timing import show
from wcdesk.controllers.catalogue import APPENDICES
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.series import after

TEN_YEARS_OF_WEEKS = 520
UNTIL_PAINTED = """
import os, time
from wcdesk.commands.main import main
from wcdesk.views.window import MainWindow

def painted(window, event):
    print(time.time(), time.process_time(), flush=True)
    os._exit(0)

MainWindow.paintEvent = painted
main()
"""


def start_time() -> None:
    times = []
    for _turn in range(3):
        began = time.time()
        words = [sys.executable, "-c", UNTIL_PAINTED, "--lang", "ko"]
        painted, processor = map(float, subprocess.run(words, capture_output=True, check=True).stdout.split())
        times.append((1000 * (painted - began), 1000 * processor))
    medians = (f"{median(clock):9.0f}" for clock in zip(*times, strict=True))
    show("from process start to the painted window, median of 3", "".join(medians))


def corrected_week(project: Project) -> str:
    """Every plant's last week, with the last day 1% higher."""
    plants, days = project.included("discharge"), [after(project.latest_discharge, n) for n in range(-6, 1)]
    lines = [["Date", *(plant.name for plant in plants)]]
    for day in days:
        flows = [(plant.series.on(day) or 0) * (1.01 if day == days[-1] else 1) for plant in plants]
        lines.append([str(day), *(f"{flow:.0f}" for flow in flows)])
    return "\n".join(map("\t".join, lines))


def dialog(desk: Desk, name: str, open_it: Action) -> None:
    turns = []

    def closed() -> bool:
        if not desk.session.busy and (shown := QApplication.activeModalWidget()):
            turns.append(shown)
            if len(turns) > 5:  # By now it has been painted.
                shown.reject()
        return bool(turns) and not QApplication.activeModalWidget()

    desk.time(name, open_it, done=closed)


def menu(desk: Desk, text: str) -> Action:
    menus = [entry.menu() for entry in desk.window.view.menuBar().actions()]
    return next(entry for each in menus for entry in each.actions() if entry.text() == text).trigger


def edits(desk: Desk) -> None:
    session = desk.session
    for page in ("quality", "forecast", "system", "weekly"):
        desk.go(page)
        plant = session.project.included("discharge")[0]
        changed = plant.but(raw=plant.raw.with_values({after(plant.raw.end, -30): 1234}))
        edit, undo = partial(session.edit_node, "edit", changed), session.undo_stack.undo
        desk.time(f"an edit and its undo, on {page}", edit, undo)
    desk.time("saving", desk.window.files.save)
    for text in ("Import history…", "Settings…"):
        dialog(desk, text, menu(desk, text))
    QApplication.clipboard().setText(corrected_week(session.project))
    dialog(desk, "the import dialog", menu(desk, "Paste a table from Excel"))
    desk.time("help", menu(desk, "Help for this page"))
    desk.time("switching language", *(partial(desk.window.switch_language, to) for to in ("ko", "en")))


def exports(desk: Desk) -> None:
    def saving(name: str, action: Action, suffix: str) -> None:
        QFileDialog.getSaveFileName = lambda *words: (str(desk.folder / f"export{suffix}"), "")
        desk.time(name, action)

    desk.go("report")
    for suffix in (".pdf", ".hwpx", ".docx", ".xlsx"):
        saving(f"the report as {suffix}", partial(desk.window.page.printout.save, suffix), suffix)
    desk.go("summary")
    saving("the whole monthly summary as .pdf", desk.window.page.buttons[-1].click, ".pdf")


def forecasts(desk: Desk) -> None:
    session, seen = desk.session, []

    def type_rain(millimetres: int) -> None:
        rain = desk.window.page.rain
        rain.edited.emit(list(rain.widgets)[1], str(millimetres))
        if desk.window.page_name == "forecast":
            desk.window.page.view.apply_button.click()

    def current() -> bool:
        if (
            not (session.checking or session.stale)
            and desk.drawn()
            and desk.window.page.page.updating.isHidden()
        ):
            seen.append(True)
        return bool(seen)

    desk.go("weekly")
    (week := desk.folder / "week.csv").write_text(corrected_week(session.project).replace("\t", ","))

    def imported() -> bool:
        if not session.busy and (review := QApplication.activeModalWidget()):
            review.import_button.click()
        return desk.idle()

    desk.window.page.drop([week])
    desk.time("the weekly run, from its file", desk.window.run, done=imported)
    for page, amounts in (("weekly", (10, 20)), ("forecast", (40, 50))):
        desk.go(page)
        for millimetres in amounts:
            seen.clear()
            desk.time(f"a changed rain outlook, on {page}", partial(type_rain, millimetres), done=current)
            desk.time("  and what follows it", lambda: None)
    began = time.perf_counter()
    desk.clocked(session.run_study, lambda: time.perf_counter() > began + 0.3)
    desk.time("from Cancel until the workers have ended", desk.window.cancel)


def with_issues(file: ProjectFile) -> ProjectFile:
    """Ten years of weekly reports, each a copy of this week's under its own dates."""
    from wcdesk.reports.report import Report

    issue, issued = Report(file, APPENDICES).issued()[0].issued[-1], []
    for number in range(1, TEN_YEARS_OF_WEEKS + 1):
        shift = 7 * (number - TEN_YEARS_OF_WEEKS)
        total, *own = (
            [day.but(day=after(day.day, shift)) for day in days]
            for days in (issue.total, *(plant.days for plant in issue.plants))
        )
        plants = [plant.but(days=days) for plant, days in zip(issue.plants, own, strict=True)]
        issued.append(issue.but(number=number, as_of=after(issue.as_of, shift), plants=plants, total=total))
    return file.but(issued=issued)


def main() -> None:
    with started() as desk:
        start_time()
        example = desk.example()
        for plants in (USUAL, LARGE, TENFOLD):
            desk.load(file := county(plants, example))
            edits(desk)
            if plants < TENFOLD:  # Their computing is timed on the command line, and takes minutes there.
                exports(desk)
                forecasts(desk)
                desk.load(with_issues(file))


if __name__ == "__main__":
    main()
