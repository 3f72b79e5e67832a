"""The water-balance page."""

from typing import Any, NamedTuple

from wcdesk.analysis.return_flow.balance.periods import Period, low_flow_season, year_to
from wcdesk.analysis.work import Work
from wcdesk.controllers.pages.prepared import Prepared
from wcdesk.controllers.pages.volumes import VolumesController
from wcdesk.controllers.printout import Destination, to_file, to_printer
from wcdesk.controllers.session import Session
from wcdesk.model.language import _
from wcdesk.model.project import ProjectFile
from wcdesk.reports.document.blocks import Block
from wcdesk.reports.return_flow.balance import balance_blocks
from wcdesk.reports.return_flow.periods import period_name, years_of
from wcdesk.reports.summary.report import Summary
from wcdesk.views.form import Choice, Day, Number
from wcdesk.views.pages.balance import BalancePage


class Balance(NamedTuple):
    span: Period | None
    """Of the records."""
    blocks: list[Block]


def _blocks(summary: Summary, chosen: Period | None) -> list[Block]:
    return balance_blocks(summary.file, summary.ledger, chosen or year_to(summary.ledger.span.last))


def _named_periods(span: Period) -> dict[Period | None, str]:
    named: dict[Period | None, str] = {None: _("The last 12 months")}
    for year in range(span.last.year + 1, span.first.year - 1, -1):
        if (season := low_flow_season(year)).within(span).days > 0:
            named[season] = _("Low-flow season, Dec {first} to Mar {last}", first=year - 1, last=year)
    return named | {year: period_name(year) for year in reversed(years_of(span))} | {span: _("Whole record")}


class BalanceController(VolumesController):
    def __init__(self, session: Session) -> None:
        self.view = view = BalancePage()
        super().__init__(session, view)
        self._chosen: Period | None = None
        self._days: Period | None = None
        self._balance = self.wait_for(
            Prepared(session, self._prepare, lambda: (self._chosen,), during_runs=False)
        )
        view.form.edited.connect(self._set)
        view.print_button.clicked.connect(lambda: self._send(to_printer(view, _("Water balance"))))
        view.export_button.clicked.connect(lambda: self._send(to_file(session, view, _("Water balance"))))
        session.replaced.connect(self._forget)

    def _prepare(self, file: ProjectFile, work: Work, chosen: Period | None) -> Balance:
        summary = self.summary_of(file, work)
        return Balance(summary.ledger.span, _blocks(summary, chosen)) if summary else Balance(None, [])

    def refresh(self) -> None:
        view, content, target = (
            self.view,
            self._balance.content,
            self.session.project.settings.instream_target,
        )
        blocks = content.blocks if content else None
        view.print_button.setEnabled(bool(blocks))
        view.export_button.setEnabled(bool(blocks))
        if content and content.span:
            self._days = days = self._chosen or year_to(content.span.last)
            periods, name = _named_periods(content.span), _("Instream-flow target (㎥/s)")
            periods.setdefault(self._chosen, _("Chosen days"))
            fields = [
                Choice("period", _("Period"), self._chosen, periods),
                Day("first", _("First day"), days.first),
                Day("last", _("Last day"), days.last),
                Number("target", name, target, low=0.001, high=10_000, decimals=3, blank=_("Not set")),
            ]
            view.form.show_fields(fields)
        self.show_blocks(view.document, blocks)

    def _set(self, key: str, value: Any) -> None:
        project = self.session.project
        if key == "target":
            settings = project.settings.but(instream_target=value)
            self.session.edit(_("Instream-flow target"), project.but(settings=settings))
        else:
            self._chosen = self._days._replace(**{key: value}) if self._days and key != "period" else value
            self.invalidate()

    def _send(self, destination: Destination | None) -> None:
        chosen = self._chosen
        self.send(destination, lambda summary: [summary.title(_("Water balance")), *_blocks(summary, chosen)])

    def _forget(self) -> None:
        self._chosen = None
