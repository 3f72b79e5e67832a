"""The outlook to the end of next year: the budget figure, in dry and wet years, and the room to grow."""

from collections.abc import Sequence

import numpy as np

from wcdesk.analysis.return_flow.balance.flows import Flow
from wcdesk.analysis.return_flow.balance.headroom import Headroom, Prospect, headroom
from wcdesk.analysis.return_flow.balance.outlook import Outlook, Range, Weather
from wcdesk.analysis.return_flow.balance.periods import Period, whole_year
from wcdesk.analysis.return_flow.balance.volumes import present, volume
from wcdesk.analysis.return_flow.quality.changes import LASTING_DAYS
from wcdesk.analysis.return_flow.quality.doubts import Review
from wcdesk.model.language import N_, _, long_date
from wcdesk.reports.document.blocks import Band, Block, Cell, Chart, Column, Details, Line, Table, Text
from wcdesk.reports.return_flow.periods import month_heading, month_name, months_of, plain_date, year_name
from wcdesk.reports.return_flow.words import change_text, listed
from wcdesk.reports.summary.rows import flow_name, rows_of, strong_rows

WEATHER_NAMES: dict[Weather, str] = {
    "dry": N_("Dry year"),
    "normal": N_("Normal year"),
    "wet": N_("Wet year"),
}
PROSPECT_NAMES: dict[Prospect, str] = {
    "full": N_("At or over capacity by then"),
    "growing": N_("About {0} ({1} to {2})"),
    "far_off": N_("Not within 20 years"),
    "steady": N_("No clear growth"),
    "too_short": N_("Record too short to tell"),
}
CHARTED_MONTHS = 36
THOUSAND = 1000


def _in_thousands(found: Range) -> list[Cell]:
    return [found.expected / THOUSAND, f"{found.lower80 / THOUSAND:,.1f}~{found.upper80 / THOUSAND:,.1f}"]


def _years_table(outlook: Outlook, flows: Sequence[Flow]) -> Table:
    this, coming = outlook.years
    columns = [Column(_("Point")), Column(_("{year}\nrecorded", year=year_name(this - 1)), 1)]
    for year in outlook.years:
        columns += [Column(_("{year}\noutlook", year=year_name(year)), 1), Column(_("80% range"))]
    rows, cells = rows_of(flows), []
    for row in rows:
        past = volume(row.flows, whole_year(this - 1)).amount
        ahead = [cell for year in (this, coming) for cell in _in_thousands(outlook.of_year(row.flows, year))]
        cells.append([row.name, past and past / THOUSAND, *ahead])
    return Table(_("Yearly volumes"), columns, cells, _("1,000 ㎥"), strong_rows(rows))


def _weather_blocks(outlook: Outlook, flows: Sequence[Flow]) -> list[Block]:
    if not any(map(outlook.follows_rain, flows)):
        text = _(
            "Dry and wet years are told apart only for plants that answer rain, "
            "with a gauge's record of a year."
        )
        return [Text(text, "note")]
    year, rows, columns = outlook.years[-1], rows_of(flows), [Column(_("Point"))]
    for weather, name in WEATHER_NAMES.items():
        columns += [Column(f"{_(name)}\n({outlook.rain(year, weather):,.0f} mm)", 1), Column(_("80% range"))]
    cells = [
        [
            row.name,
            *(c for each in WEATHER_NAMES for c in _in_thousands(outlook.of_year(row.flows, year, each))),
        ]
        for row in rows
    ]
    title = _("{year}, by how much it rains", year=year_name(year))
    note = _(
        "About one year in five is a dry year, and one in five a wet year. The outlook above allows for any."
    )
    return [Table(title, columns, cells, _("1,000 ㎥"), strong_rows(rows)), Text(note, "note")]


def _chart(outlook: Outlook, flows: Sequence[Flow], name: str) -> Chart:
    span = outlook.ledger.span
    past = [month for month in months_of(span) if month.within(span) == month][-CHARTED_MONTHS:]
    recorded = np.array([volume(flows, month).amount for month in past], float) / THOUSAND
    x = outlook.months.astype("M8[M]").astype("M8[D]")
    expected, lower, upper = np.transpose(outlook.by_month(flows)) / THOUSAND
    layers: list[Band | Line] = [
        Band(x, lower, upper, _("80% range")),
        Line(x, expected, _("Outlook"), "estimate"),
    ]
    layers.append(Line(np.array([month.first for month in past], "M8[D]"), recorded, _("Recorded volumes")))
    return Chart(_("{name}, month by month", name=name), layers, y_label=_("1,000 ㎥"), height=0.8)


def _month_table(outlook: Outlook, flows: Sequence[Flow]) -> Table:
    """This year's months that have ended are as recorded."""
    ahead = dict(zip(months_of(outlook.period), outlook.by_month(flows), strict=True))
    columns, rows = [Column(_("Month"))], list[list[Cell]]([month_heading(month)] for month in range(1, 13))
    for year in outlook.years:
        columns += map(Column, (year_name(year), _("80% range\nlow"), _("80% range\nhigh")))
        for row, month in zip(rows, months_of(whole_year(year)), strict=True):
            row += ahead.get(month) or (volume(flows, month).amount, None, None)
    return Table("", columns, rows, "㎥")


def _unconfirmed(outlook: Outlook, flow: Flow) -> list[str]:
    """Steps that are still open questions, and that the outlook does not follow."""
    followed = [step.day for step in outlook.projection(flow).steps]
    return [
        _(
            "{name}: the change of level on {day} is not counted until it is confirmed.",
            name=flow.node.name,
            day=long_date(change.day),
        )
        for change in Review.of(flow.node, outlook.ledger.results, flow.quantity).open_changes
        if change.kind == "step" and all(abs((change.day - day).days) > LASTING_DAYS for day in followed)
    ]


def _assumptions(outlook: Outlook, flows: Sequence[Flow]) -> list[Block]:
    notes, last = [], outlook.ledger.span.last
    for flow in flows:
        name, projection = flow.node.name, outlook.projection(flow)
        if since := projection.operation.shut_since:
            text = _(
                "{name}: no flow since {day}, so none is counted unless a restart is announced.",
                name=name,
                day=long_date(since),
            )
            notes.append(text)
        notes += [
            _(
                "{name}: follows its new level since about {month} ({change}).",
                name=name,
                month=month_name(step.day),
                change=change_text(100 * (step.factor - 1)),
            )
            for step in projection.steps
            if step.day >= whole_year(last.year - 1).first
        ]
        notes += _unconfirmed(outlook, flow)
        announced = [plain_date(c.day) for c in flow.node.changes if c.confirmed and c.day > last]
        if announced:
            notes.append(
                _("{name}: allows for the change announced for {days}", name=name, days=listed(announced))
            )
    short = [flow.node.name for flow in flows if flow.exists[-1] and flow.span.days < 365]
    if short:
        notes.append(_("Under a year on record, so the seasons are not known: {names}", names=listed(short)))
    return [Text(note, "subpoint") for note in notes]


def _prospect_text(room: Headroom) -> str:
    return _(PROSPECT_NAMES[room.prospect]).format(*map(year_name, room.years))


def _capacity_blocks(outlook: Outlook, plants: Sequence[Flow]) -> tuple[list[Block], list[Block]]:
    """A point for the plants that need attention, and the table."""
    rooms = [(plant.node, room) for plant in plants if (room := headroom(outlook, plant))]
    if not rooms:
        return [], []
    year = year_name(outlook.years[-1])
    columns = [
        Column(_("Plant")),
        Column(_("Capacity")),
        Column(_("Utilisation in\n{year} (%)", year=year), 1),
    ]
    columns += [Column(_("Growth a year (%)"), 1), Column(_("When the mean load reaches capacity"))]
    rows: list[list[Cell]] = [
        [node.name, node.capacity, room.utilisation, room.growth, _prospect_text(room)]
        for node, room in rooms
    ]
    points: list[Block] = []
    if full := [node.name for node, room in rooms if room.prospect == "full"]:
        points.append(
            Text(
                _("Mean load at or over capacity in {year}: {names}", year=year, names=listed(full)), "point"
            )
        )
    if growing := sorted((room.years[0], node.name) for node, room in rooms if room.years):
        names = listed([f"{name} {year_name(when)}" for when, name in growing])
        points.append(Text(_("At their present growth, these reach capacity: {names}", names=names), "point"))
    return points, [Table(_("Room to grow"), columns, rows, _("㎥/d"))]


def outlook_blocks(outlook: Outlook, key: str, point: str = "") -> list[Block]:
    """Of one quantity. The chart and the months are the total's, unless a point's id is given."""
    (this, coming), ledger = outlook.years, outlook.ledger
    flows = present(ledger.flows[key], Period(whole_year(this - 1).first, ledger.span.last))
    if not flows:
        return [Text(_("There is no recent record of this."), "conclusion")]
    budget = outlook.of_year(flows, coming)
    conclusion = _(
        "{quantity} in {year}: {expected:,.0f} thousand ㎥ expected "
        "(80% range {lower80:,.0f}~{upper80:,.0f}), from data to {day}",
        quantity=flow_name(key),
        year=year_name(coming),
        day=plain_date(ledger.span.last),
        **{name: amount / THOUSAND for name, amount in budget._asdict().items()},
    )
    chosen = [flow for flow in flows if flow.node.id == point] or flows
    name = chosen[0].node.name if len(chosen) == 1 else _("Total")
    warnings, capacity = _capacity_blocks(outlook, ledger.plants) if key != "supply" else ([], [])
    return [
        Text(conclusion, "conclusion"),
        *warnings,
        _years_table(outlook, flows),
        *_assumptions(outlook, flows),
        *(_weather_blocks(outlook, flows) if key != "supply" else []),
        _chart(outlook, chosen, name),
        *capacity,
        Details(_("{name}, month by month", name=name), [_month_table(outlook, chosen)]),
    ]
