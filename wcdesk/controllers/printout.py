"""Printing and saving a report, off the GUI thread. What leaves the office is kept as an issue."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QPageLayout, QPageSize
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import QWidget

from wcdesk.controllers.catalogue import APPENDICES
from wcdesk.controllers.session import Session
from wcdesk.model.issued import Issue
from wcdesk.model.language import N_, _
from wcdesk.model.project import ProjectFile
from wcdesk.reports.document.blocks import Block
from wcdesk.reports.document.frozen import unpack
from wcdesk.reports.report import issue_report, report_blocks, workbook_blocks
from wcdesk.views.printing.devices import A4, chart_png, print_pages, write_pdf
from wcdesk.views.printing.layout import lay_out
from wcdesk.views.widgets import choose_to_save, commit_typing

KINDS = {".pdf": "PDF", ".docx": "Word", ".xlsx": N_("Excel workbook")}


def write_file(blocks: Sequence[Block], path: Path) -> None:
    """Of the kind that its suffix names."""
    match path.suffix.lower():
        case ".xlsx":
            from wcdesk.reports.document.excel import write_workbook

            write_workbook(blocks, path)
        case ".docx":
            from wcdesk.reports.document.word import write_document

            write_document(blocks, path, chart_png)
        case _:
            write_pdf(blocks, path)


class Printout(QObject):
    """Each method takes an earlier issue to reproduce; without one it gives the current report."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._parent = session, parent
        self._projects_seen = 0
        session.replaced.connect(self._count_project)

    def issue(self) -> None:
        file = self._session.file
        self._finish(file, lambda: issue_report(file, APPENDICES), "")

    def save(self, suffix: str, issue: Issue | None = None) -> None:
        commit_typing()
        session = self._session
        name = f"{_('Return-flow forecast')} {issue.as_of if issue else session.project.as_of}{suffix}"
        suggested = str(session.path.with_name(name)) if session.path else name
        if not (
            path := choose_to_save(self._parent, _("Save the report"), suggested, {suffix: _(KINDS[suffix])})
        ):
            return
        saved, file = _("Saved {file}.", file=path.name), session.file
        if suffix == ".xlsx":
            session.run_io(
                lambda: write_file(workbook_blocks(file, APPENDICES), path),
                lambda none: session.told.emit(saved),
            )
        else:
            self._send(issue, lambda blocks: write_file(blocks, path), saved)

    def print(self, issue: Issue | None = None) -> None:
        commit_typing()
        printer = QPrinter(QPrinter.PrinterMode.HighResolution)
        printer.setDocName(_("Return-flow forecast"))
        printer.setPageSize(QPageSize(A4))
        printer.setPageOrientation(QPageLayout.Orientation.Portrait)
        dialog = QPrintDialog(printer, self._parent)
        accepted = dialog.exec()
        dialog.deleteLater()
        if not accepted:
            return
        printer.setFullPage(True)  # The layout has margins of its own.
        wanted = printer.pageRanges()

        def send(blocks: Sequence[Block]) -> None:
            pages = enumerate(lay_out(blocks), 1)
            print_pages(
                [page for number, page in pages if wanted.isEmpty() or wanted.contains(number)], printer
            )

        self._send(issue, send, _("Sent to the printer."))

    def _send(self, issue: Issue | None, send: Callable[[Sequence[Block]], None], told: str) -> None:
        file = self._session.file

        def work() -> ProjectFile:
            blocks = unpack(issue.report) if issue else report_blocks(file, APPENDICES)
            send(blocks)
            return file if issue else issue_report(file, APPENDICES, blocks)

        self._finish(file, work, told)

    def _finish(self, before: ProjectFile, work: Callable[[], ProjectFile], told: str) -> None:
        session, project = self._session, self._projects_seen

        def done(after: ProjectFile) -> None:
            held = [issue.report for issue in session.issued[-1:]]
            if after is not before and project == self._projects_seen and after.issued[-1].report not in held:
                session.set_issued((*session.issued, after.issued[-1]))
            if told:
                session.told.emit(told)

        session.run_io(work, done)

    def _count_project(self) -> None:
        self._projects_seen += 1
