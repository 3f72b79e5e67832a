"""What the monthly summary's and the water balance's pages share: the ledger, and printing or saving."""

from collections.abc import Callable
from typing import TypeVar

from wcdesk.analysis.work import Work
from wcdesk.controllers.pages.prepared import PreparedController
from wcdesk.controllers.printout import chosen_printer, print_document, write_file
from wcdesk.model.language import N_, _
from wcdesk.model.problem import refusal
from wcdesk.model.project import ProjectFile
from wcdesk.reports.document.blocks import Block, Text
from wcdesk.reports.summary.report import Summary
from wcdesk.views.document import DocumentView
from wcdesk.views.printing.files import KINDS
from wcdesk.views.widgets import choose_to_save, commit_typing

Content = TypeVar("Content")
Document = Callable[[Summary], list[Block]]
NO_VOLUMES = N_("No discharge point has data up to the data cut-off.")


class VolumesController(PreparedController[Content]):
    """Needs no run: a record whose screening is out of date is screened again, without the forecasters."""

    needs = "data"
    _summary: Summary | None = None
    _shown: list[Block] | None = None

    def summary_of(self, file: ProjectFile) -> Summary | None:
        """Off the GUI thread."""
        last = self._summary
        if last is None or last.file.project is not file.project or last.file.results is not file.results:
            last = self._summary = Summary.of(file, Work(), last.ledger.results if last else None)
        elif last.file is not file:
            last.file = file
        return last

    def show_blocks(self, document: DocumentView, blocks: list[Block] | None) -> None:
        """None while they are being prepared, and none if there is no data."""
        if blocks == []:
            self.page.show_empty(_(NO_VOLUMES), _("Import files…"), lambda: self.drop([]))
        elif blocks and isinstance(blocks[0], Text):
            self.page.show_conclusion(blocks[0].text)
        if blocks is None or blocks is not self._shown:
            document.show_blocks(blocks[1:] if blocks else [Text(_("Working…"))])
        self._shown = blocks

    def print(self, name: str, document: Document) -> None:
        commit_typing()
        if printer := chosen_printer(self.page, name):
            self._send(document, lambda blocks: print_document(blocks, printer), _("Sent to the printer."))

    def save(self, name: str, document: Document) -> None:
        commit_typing()
        kinds, beside = {suffix: _(kind) for suffix, kind in KINDS.items()}, self.session.path
        suggested = str(beside.with_name(f"{name}.pdf")) if beside else f"{name}.pdf"
        if path := choose_to_save(self.page, _("Save the report"), suggested, kinds):
            self._send(document, lambda blocks: write_file(blocks, path), _("Saved {file}.", file=path.name))

    def _send(self, document: Document, send: Callable[[list[Block]], None], told: str) -> None:
        session, file = self.session, self.session.file

        def work() -> None:
            if (summary := self.summary_of(file)) is None:
                raise refusal("no-volumes", NO_VOLUMES)
            send(document(summary))

        session.run_io(work, lambda nothing: session.told.emit(told))
