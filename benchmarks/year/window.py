"""The officer's week at the real window: read the folder, answer, sign, and print old reports again."""

from pathlib import Path
from unittest.mock import patch

from PySide6.QtWidgets import QDialog, QFileDialog, QLabel

from benchmarks.year.evidence import Evidence, text_of
from benchmarks.year.office import Office
from tests.journeys.conftest import Desk
from wcdesk.storage.project.project_file import load
from wcdesk.views.theme import application
from wcdesk.workers.pool import Pool

REPRINTS = 3


def week_at_the_window(office: Office) -> Evidence:
    application()
    desk = Desk(Pool())
    try:
        with patch.object(QFileDialog, "getSaveFileName", lambda *words, **more: (desk.paths.pop(0), "")):
            return _week(desk, office)
    finally:
        desk.leave()
        if desk.surprises:
            raise desk.surprises[0]


def _week(desk: Desk, office: Office) -> Evidence:
    office.out.mkdir(parents=True, exist_ok=True)
    desk.drop(office.project)
    page = desk.go("weekly")
    desk.drop(office.inbox)
    for day, rain in office.outlook.items():
        desk.type(desk.controller.rain.widgets[f"{day:%Y-%m-%d}"], rain)

    def confirm(dialog: QDialog) -> None:
        dialog.grab().save(str(office.out / "import.png"))
        desk.click("Import", dialog, wait=False)

    desk.answer(confirm)
    desk.click("Forecast this week")
    desk.until(lambda: desk.session.issued[-1].issued_on == office.post.script.monday(office.week).date())
    desk.settle()
    desk.answers.clear()  # A quiet week asks nothing.
    _answer_held(desk, office)
    page.tabs.setCurrentIndex(0)
    desk.settle()
    desk.view.grab().save(str(office.out / "weekly.png"))
    notes = [label.text() for label in page.notes.findChildren(QLabel) if label.isVisible()]
    screen = [*page.conclusion.text().splitlines(), *notes, *map(" ".join, page.grid.table.texts()[-1:])]

    desk.go("report")
    desk.choose(signed := office.out / "report.pdf")
    desk.click("PDF…")
    signed = signed.rename(office.out / f"report-{desk.session.issued[-1].number}.pdf")
    reprinted = _reprint(desk, office)
    desk.menu("Save")
    return Evidence(office.week, load(office.project), text_of(signed), screen=screen, reprinted=reprinted)


def _answer_held(desk: Desk, office: Office) -> None:
    questions = desk.page.questions
    desk.page.tabs.setCurrentIndex(1)
    while (project := desk.session.project).held:
        _number, held = project.held[0]
        name, rows = project.node(held.node).title(held.quantity), questions.table.table.rows
        questions.table.select_row([(row[0], str(held.cause) in row[1]) for row in rows].index((name, True)))
        desk.click(questions.answers[office.verdict(project, held)])
        desk.until(lambda: desk.session.project.held != project.held)
        desk.settle()


def _reprint(desk: Desk, office: Office) -> dict[Path, Path]:
    """Some reports from all over the year, starting with the first."""
    page, reprinted = desk.go("weekly"), {}
    page.tabs.setCurrentIndex(2)
    earlier = sorted(office.out.parent.glob("*/report-*.pdf"))[:-1]
    for original in earlier[:: max(len(earlier) // REPRINTS, 1)]:
        number = int(original.stem.removeprefix("report-"))
        page.history.select_row([row[0] for row in page.history.table.rows].index(number))
        desk.choose(again := office.out / f"again-{number}.pdf")
        desk.click("PDF…")
        reprinted[original] = again
    return reprinted
