"""Printing and saving a report, off the GUI thread. What leaves the office is kept as an issue."""

import sys
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject
from PySide6.QtGui import QPageLayout, QPageSize
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import QWidget

from wcdesk.controllers.catalogue import APPENDICES
from wcdesk.controllers.session import Session
from wcdesk.model.cell_text import file_name
from wcdesk.model.issued import Issue
from wcdesk.model.language import N_, _, speaking
from wcdesk.model.problem import refusal
from wcdesk.model.project import ProjectFile
from wcdesk.reports.document.blocks import Block, title_of
from wcdesk.reports.document.frozen import unpack
from wcdesk.reports.report import Report, report_title
from wcdesk.storage.atomic import write_replacing
from wcdesk.views.printing.devices import A4, print_pages
from wcdesk.views.printing.files import KINDS, write_document
from wcdesk.views.printing.layout import lay_out
from wcdesk.views.widgets import ask, choose_to_save, commit_typing


class Destination(NamedTuple):
    take: Callable[[Sequence[Block]], None]
    """Off the GUI thread."""
    told: str


def to_file(
    session: Session, parent: QWidget, name: str, suffixes: Iterable[str] = KINDS
) -> Destination | None:
    """Asks which, suggesting one beside the project."""
    commit_typing()
    kinds = {suffix: _(KINDS[suffix]) for suffix in suffixes}
    name = file_name(name) + next(iter(kinds))
    suggested = str(session.path.with_name(name)) if session.path else name
    if (path := choose_to_save(parent, _("Save the report"), suggested, kinds)) is None:
        return None
    saved = _("Saved {file}.", file=path.name)
    return Destination(lambda blocks: write_replacing(partial(write_document, blocks), path), saved)


def to_printer(parent: QWidget, name: str) -> Destination | None:
    commit_typing()
    printer = QPrinter(QPrinter.PrinterMode.HighResolution)
    if sys.platform == "win32" and not printer.isValid():  # Its dialog would close without a word.
        ask(parent, _("No printer is installed on this PC. Add one, or save a PDF instead."))
        return None
    printer.setDocName(name)
    printer.setPageSize(QPageSize(A4))
    printer.setPageOrientation(QPageLayout.Orientation.Portrait)
    dialog = QPrintDialog(printer, parent)
    accepted = dialog.exec()
    dialog.deleteLater()
    printer.setFullPage(True)  # The layout has margins of its own.
    return Destination(partial(_print, printer), _("Sent to the printer.")) if accepted else None


def send(
    session: Session, destination: Destination | None, make: Callable[[ProjectFile], Sequence[Block]]
) -> None:
    """The document is made off the GUI thread, from the project as it is now."""
    if destination:
        file = session.file
        session.run_io(
            lambda: destination.take(make(file)), lambda nothing: session.told.emit(destination.told)
        )


def _print(printer: QPrinter, blocks: Sequence[Block]) -> None:
    pages, wanted = lay_out(blocks), printer.pageRanges()
    chosen = [page for number, page in enumerate(pages, 1) if wanted.isEmpty() or wanted.contains(number)]
    if not chosen:
        message = N_("The report has {count} pages, and none is in the range that you chose.")
        raise refusal("no-pages", message, count=len(pages))
    print_pages(chosen, printer)


class Printout(QObject):
    """Each method takes an earlier issue to reproduce; without one it gives the current report."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._parent = session, parent

    def save(self, suffix: str, issue: Issue | None = None) -> None:
        session, project = self._session, self._session.project
        name = f"{report_title(project)} {issue.as_of if issue else project.as_of}"
        destination = to_file(session, self._parent, name, [suffix])
        if suffix == ".xlsx":
            send(session, destination, lambda file: Report(file, APPENDICES).workbook(file.issued))
        elif destination:
            self._issue(issue, destination)

    def print(self, issue: Issue | None = None) -> None:
        if destination := to_printer(self._parent, report_title(self._session.project)):
            self._issue(issue, destination)

    def _issue(self, issue: Issue | None, destination: Destination) -> None:
        session, shown, generation = self._session, self._session.file, self._session.generation

        def work() -> tuple[Issue, ...]:
            # A report that was queued before this one has taken its number by now.
            file = shown.but(issued=session.issued) if generation == session.generation else shown
            after, blocks = (file, unpack(issue.report)) if issue else Report(file, APPENDICES).issued()
            with speaking(title_of(blocks).language):
                destination.take(blocks)
            return after.issued[len(file.issued) :]

        def done(added: tuple[Issue, ...]) -> None:
            if added and generation == session.generation:
                session.set_issued((*session.issued, *added))
            session.told.emit(destination.told)

        session.run_io(work, done)
