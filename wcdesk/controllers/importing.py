"""Bringing files or a paste into the open project, with a review unless there is nothing to ask."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from wcdesk.controllers.import_review import ImportReview
from wcdesk.controllers.session import Session
from wcdesk.model.language import _
from wcdesk.model.problem import Refusal
from wcdesk.model.project import Project
from wcdesk.reports.importing import outcome_text, template_table
from wcdesk.storage.importing.files.loading import FILE_PATTERNS
from wcdesk.storage.importing.layout.reading import likeliest
from wcdesk.storage.importing.records.arrival import Imported
from wcdesk.storage.importing.records.draft import Draft, draft_of
from wcdesk.storage.importing.records.inbox import Inbox, inbox_of, oldest_first, pasted
from wcdesk.views.printing.files import write_document
from wcdesk.views.widgets import ask, choose_to_save, commit_typing

Load = Callable[[Project], Inbox]


def choose_data_files(parent: QWidget, folder: str = "") -> list[Path]:
    kinds = f"{_('Excel and CSV files')} ({FILE_PATTERNS});;{_('All files')} (*)"
    return [Path(name) for name in QFileDialog.getOpenFileNames(parent, _("Import"), folder, kinds)[0]]


class ImportController(QObject):
    imported = Signal()

    def __init__(self, session: Session, parent_widget: QWidget) -> None:
        super().__init__(parent_widget)
        self._session = session
        self._window = parent_widget
        self._folder = ""

    def choose_files(self, expected: str = "") -> None:
        if paths := choose_data_files(self._window, self._folder):
            self.import_paths(paths, expected)

    def import_paths(self, paths: Sequence[Path], expected: str = "") -> None:
        """Files or folders."""
        self._folder = str(paths[0].parent)
        self._read(lambda project: inbox_of(project, oldest_first(paths), expected), always_review=False)

    def paste(self) -> None:
        clipboard = QApplication.clipboard()
        content, text = clipboard.mimeData(), clipboard.text()
        if files := [
            Path(url.toLocalFile()) for url in (content.urls() if content else []) if url.isLocalFile()
        ]:
            self.import_paths(files)
        elif text.strip():
            # A paste has no file name to say whose it is, so the user always confirms its points.
            self._read(partial(pasted, text=text), always_review=True)
        else:
            message = _(
                "Nothing has been copied. In Excel, select the table with its headings and press Ctrl+C."
            )
            ask(self._window, message, _("Close"))

    def save_template(self) -> None:
        kinds = {".xlsx": _("Excel workbook")}
        if path := choose_to_save(self._window, _("Save a blank template"), _("Daily values"), kinds):
            self._session.export(partial(write_document, [template_table(self._session.project)]), path)

    def _read(self, load: Load, always_review: bool) -> None:
        commit_typing()
        project = self._session.project
        self._session.told.emit(_("Reading…"))

        def read() -> Draft:
            draft = draft_of(project, inbox := load(project))
            skipped = draft.done.reading.skipped
            # Without a single figure there is no layout that the user could correct.
            figures = any(np.isfinite(sheet.grid.numbers).any() for sheet in draft.sheets)
            if not (figures or draft.done.deliveries or inbox.taken_before):
                raise Refusal(likeliest(skipped))
            return draft

        self._session.run_io(read, partial(self._review, always_review))

    def _review(self, always: bool, draft: Draft) -> None:
        session = self._session
        if session.project is not draft.project:
            self._read(lambda project: draft.done.inbox, always)
        elif (draft.needs_no_review and not always) or not draft.sheets:
            self._finish(draft)
        else:
            session.told.emit("")
            review = ImportReview(session, self._window, draft)
            review.confirmed.connect(self._finish)
            review.outdated.connect(partial(self._review, always, draft))

    def _finish(self, draft: Draft) -> None:
        outcome = draft.outcome
        assert isinstance(outcome, Imported)
        self._session.edit(_("Import"), outcome.project)
        unread = (str(found) for found in draft.done.inbox.unread[:1])
        self._session.told.emit(" ".join([outcome_text(outcome.entries), *unread]))
        self._session.imported.emit()
        self.imported.emit()
