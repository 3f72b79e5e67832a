"""Printing and saving a report, off the GUI thread. What leaves the office is kept as an issue."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QPageLayout, QPageSize
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import QWidget

from wcdesk.analysis.return_flow.issuing import draft, with_forecast_kept
from wcdesk.analysis.return_flow.measured import current_results
from wcdesk.controllers.catalogue import APPENDICES
from wcdesk.controllers.session import Session
from wcdesk.model.cell_text import file_name
from wcdesk.model.issued import Issue
from wcdesk.model.language import N_, _, speaking
from wcdesk.model.problem import refusal
from wcdesk.reports.document.blocks import Block, title_of
from wcdesk.reports.document.frozen import unpack
from wcdesk.reports.report import Report, report_title
from wcdesk.storage.atomic import write_replacing
from wcdesk.views.printing.devices import A4, print_pages
from wcdesk.views.printing.files import KINDS, write_document
from wcdesk.views.printing.layout import lay_out
from wcdesk.views.widgets import ask, choose_to_save, commit_typing


def write_file(blocks: Sequence[Block], path: Path) -> None:
    write_replacing(partial(write_document, blocks), path)


def chosen_printer(parent: QWidget, document: str) -> QPrinter | None:
    printer = QPrinter(QPrinter.PrinterMode.HighResolution)
    if sys.platform == "win32" and not printer.isValid():  # Its dialog would close without a word.
        ask(parent, _("No printer is installed on this PC. Add one, or save a PDF instead."))
        return None
    printer.setDocName(document)
    printer.setPageSize(QPageSize(A4))
    printer.setPageOrientation(QPageLayout.Orientation.Portrait)
    dialog = QPrintDialog(printer, parent)
    accepted = dialog.exec()
    dialog.deleteLater()
    printer.setFullPage(True)  # The layout has margins of its own.
    return printer if accepted else None


def print_document(blocks: Sequence[Block], printer: QPrinter) -> None:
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

    def keep_forecast(self) -> None:
        """For scoring, whether or not its report is ever issued."""
        session, file, project = self._session, self._session.file, self._session.generation

        def keep(new: Issue | None) -> None:
            if (
                project == session.generation
                and (kept := with_forecast_kept(session.issued, new)) != session.issued
            ):
                session.set_issued(kept)

        session.run_io(lambda: draft(file.project, current_results(file.project, file.results.nodes)), keep)

    def save(self, suffix: str, issue: Issue | None = None) -> None:
        commit_typing()
        session = self._session
        title = file_name(report_title(session.project))
        name = f"{title} {issue.as_of if issue else session.project.as_of}{suffix}"
        suggested = str(session.path.with_name(name)) if session.path else name
        if not (
            path := choose_to_save(self._parent, _("Save the report"), suggested, {suffix: _(KINDS[suffix])})
        ):
            return
        saved, file = _("Saved {file}.", file=path.name), session.file

        write = partial(write_file, path=path)
        if suffix == ".xlsx":
            session.run_io(
                lambda: write(Report(file, APPENDICES).workbook(file.issued)),
                lambda nothing: session.told.emit(saved),
            )
        else:
            self._send(issue, write, saved)

    def print(self, issue: Issue | None = None) -> None:
        commit_typing()
        if printer := chosen_printer(self._parent, report_title(self._session.project)):
            self._send(issue, partial(print_document, printer=printer), _("Sent to the printer."))

    def _send(self, issue: Issue | None, send: Callable[[Sequence[Block]], None], told: str) -> None:
        session, project = self._session, self._session.generation

        shown = session.file

        def work() -> tuple[Issue, ...]:
            # A report that was queued before this one has taken its number by now.
            file = shown.but(issued=session.issued) if project == session.generation else shown
            after, blocks = (file, unpack(issue.report)) if issue else Report(file, APPENDICES).issued()
            with speaking(title_of(blocks).language):
                send(blocks)
            return after.issued[len(file.issued) :]

        def done(added: tuple[Issue, ...]) -> None:
            if added and project == session.generation:
                session.set_issued((*session.issued, *added))
            session.told.emit(told)

        session.run_io(work, done)
