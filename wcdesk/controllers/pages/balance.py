"""The water-balance page."""

from typing import Any, NamedTuple

from wcdesk.analysis.return_flow.balance.periods import Period, low_flow_season, year_to
from wcdesk.controllers.pages.volumes import Document, VolumesController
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
    chosen: Period | None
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


class BalanceController(VolumesController[Balance]):
    def __init__(self, session: Session) -> None:
        self.view = view = BalancePage()
        super().__init__(session, view)
        self._chosen: Period | None = None
        self._days: Period | None = None
        view.edited.connect(self._set)
        view.print_button.clicked.connect(lambda: self.print(_("Water balance"), self._document()))
        view.export_button.clicked.connect(lambda: self.save(_("Water balance"), self._document()))
        session.replaced.connect(self._forget)

    def prepare(self, file: ProjectFile) -> Balance:
        chosen, summary = self._chosen, self.summary_of(file)
        return (
            Balance(chosen, summary.ledger.span, _blocks(summary, chosen))
            if summary
            else Balance(chosen, None, [])
        )

    def fits_choices(self, content: Balance) -> bool:
        return content.chosen == self._chosen

    def show(self, content: Balance | None) -> None:
        view, target = self.view, self.session.project.settings.instream_target
        blocks = content.blocks if content and self.fits_choices(content) else None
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
            view.show_fields(fields)
        self.show_blocks(view.document, blocks)

    def _set(self, key: str, value: Any) -> None:
        project = self.session.project
        if key == "target":
            settings = project.settings.but(instream_target=value)
            self.session.edit(_("Instream-flow target"), project.but(settings=settings))
        else:
            self._chosen = self._days._replace(**{key: value}) if self._days and key != "period" else value
            self.invalidate()

    def _document(self) -> Document:
        chosen = self._chosen
        return lambda summary: [
            summary.title(_("Water balance")),
            *_blocks(summary, chosen),
        ]

    def _forget(self) -> None:
        self._chosen, self._prepared = None, None
