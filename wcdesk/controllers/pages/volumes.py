"""What the monthly summary's and the water balance's pages share: the ledger, and printing or saving."""

from collections.abc import Callable

from wcdesk.analysis.work import Work
from wcdesk.controllers.pages.page import PageController
from wcdesk.controllers.printout import Destination, send
from wcdesk.model.language import N_, _
from wcdesk.model.problem import refusal
from wcdesk.model.project import ProjectFile
from wcdesk.reports.document.blocks import Block, Text
from wcdesk.reports.summary.report import Summary
from wcdesk.views.document import DocumentView

NO_VOLUMES = N_("No discharge point has data up to the data cut-off.")


class VolumesController(PageController):
    """Needs no run: a record whose screening is out of date is screened again, without the forecasters."""

    needs = "data"
    _summary: Summary | None = None
    _shown: list[Block] | None = None

    def summary_of(self, file: ProjectFile, work: Work) -> Summary | None:
        """Off the GUI thread."""
        last = self._summary
        if last is None or last.file.project is not file.project or last.file.results is not file.results:
            last = self._summary = Summary.of(file, work, last.ledger.results if last else None)
        elif last.file is not file:
            last.file = file
        return last

    def show_blocks(self, document: DocumentView, blocks: list[Block] | None) -> None:
        """None while they are being prepared, and none if there is no data."""
        if blocks == []:
            self.ask_for_data(_(NO_VOLUMES))
        elif blocks and isinstance(blocks[0], Text):
            self.page.show_conclusion(blocks[0].text)
        if blocks is None or blocks is not self._shown:
            document.show_blocks(blocks[1:] if blocks else [Text(_("Working…"))])
        self._shown = blocks

    def send(self, destination: Destination | None, document: Callable[[Summary], list[Block]]) -> None:
        def make(file: ProjectFile) -> list[Block]:
            if (summary := self.summary_of(file, Work())) is None:
                raise refusal("no-volumes", NO_VOLUMES)
            return document(summary)

        send(self.session, destination, make)
