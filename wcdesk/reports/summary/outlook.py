"""The outlook to the end of next year: the budget figure, in dry and wet years, and the room to grow."""

from collections.abc import Iterator, Sequence

import numpy as np

from wcdesk.analysis.return_flow.balance.flows import Flow
from wcdesk.analysis.return_flow.balance.headroom import Headroom, Prospect, headroom
from wcdesk.analysis.return_flow.balance.outlook import Range, VolumeOutlook, Weather
from wcdesk.analysis.return_flow.balance.periods import Period, whole_year
from wcdesk.analysis.return_flow.balance.volumes import present, volume
from wcdesk.analysis.return_flow.quality.changes import LASTING_DAYS
from wcdesk.analysis.return_flow.quality.doubts import Review
from wcdesk.model.language import N_, _, long_date, plain_date
from wcdesk.model.quantities import quantity_name
from wcdesk.reports.document.blocks import Band, Block, Cell, Chart, Column, Details, Line, Table, Text
from wcdesk.reports.document.figures import range_text
from wcdesk.reports.return_flow.periods import month_heading, month_name, months_of, year_name
from wcdesk.reports.return_flow.words import change_text, listed, naming
from wcdesk.reports.summary.rows import VolumeRow, rows_of, volume_table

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
    return [found.expected / THOUSAND, range_text(found.lower80 / THOUSAND, found.upper80 / THOUSAND, 1)]


def _years_table(outlook: VolumeOutlook, flows: Sequence[Flow]) -> Table:
    last_year = outlook.years[0] - 1
    columns = [Column(_("{year}\nrecorded", year=year_name(last_year)), 1)]
    for year in outlook.years:
        columns += [Column(_("{year}\noutlook", year=year_name(year)), 1), Column(_("80% range"))]

    def cells(row: VolumeRow) -> list[Cell]:
        past = volume(row.flows, whole_year(last_year)).amount
        ahead = [cell for year in outlook.years for cell in _in_thousands(outlook.of_year(row.flows, year))]
        return [past and past / THOUSAND, *ahead]

    return volume_table(_("Yearly volumes"), columns, rows_of(flows), cells, _("1,000 ㎥"))


def _weather_blocks(outlook: VolumeOutlook, flows: Sequence[Flow]) -> list[Block]:
    if not any(map(outlook.follows_rain, flows)):
        text = _(
            "Dry and wet years are shown only with a year of rain data, and for plants whose flow rises"
            " with rain."
        )
        return [Text(text, "note")]
    year, columns = outlook.years[-1], []
    for weather, name in WEATHER_NAMES.items():
        columns += [Column(f"{_(name)}\n({outlook.rain(year, weather):,.0f} mm)", 1), Column(_("80% range"))]

    def cells(row: VolumeRow) -> list[Cell]:
        return [c for each in WEATHER_NAMES for c in _in_thousands(outlook.of_year(row.flows, year, each))]

    title = _("{year}, by how much it rains", year=year_name(year))
    note = _(
        "About one year in five is a dry year, and one in five a wet year. The yearly volumes above"
        " cover both possibilities."
    )
    return [volume_table(title, columns, rows_of(flows), cells, _("1,000 ㎥")), Text(note, "note")]


def _chart(outlook: VolumeOutlook, flows: Sequence[Flow], name: str) -> Chart:
    span = outlook.ledger.span
    past = [month for month in months_of(span) if month.within(span) == month][-CHARTED_MONTHS:]
    recorded = np.array([volume(flows, month).amount for month in past], float) / THOUSAND
    x = outlook.months.astype("M8[M]").astype("M8[D]")
    expected, lower, upper = np.transpose(outlook.by_month(flows)) / THOUSAND
    layers: list[Band | Line] = [
        Band(x, lower, upper, _("80% range")),
        Line(x, expected, _("Outlook"), "estimate"),
        Line(np.array([month.first for month in past], "M8[D]"), recorded, _("Recorded volumes")),
    ]
    return Chart(_("{name}, month by month", name=name), layers, y_label=_("1,000 ㎥"), height=0.8)


def _month_table(outlook: VolumeOutlook, flows: Sequence[Flow]) -> Table:
    """This year's months that have ended are as recorded."""
    ahead = dict(zip(months_of(outlook.period), outlook.by_month(flows), strict=True))
    columns, rows = [Column(_("Month"))], list[list[Cell]]([month_heading(month)] for month in range(1, 13))
    for year in outlook.years:
        columns += map(Column, (year_name(year), _("80% range\nlow"), _("80% range\nhigh")))
        for row, month in zip(rows, months_of(whole_year(year)), strict=True):
            row += ahead.get(month) or (volume(flows, month).amount, None, None)
    return Table("", columns, rows, "㎥")


def _changes(outlook: VolumeOutlook, flow: Flow) -> Iterator[str]:
    """The shutdowns and steps that the outlook follows, and the open questions that it does not."""
    name, projection, last = flow.node.name, outlook.projection(flow), outlook.ledger.span.last
    if since := projection.operation.shut_since:
        message = N_("{name}: no flow since {day}. It counts as shut until a restart is entered.")
        yield _(message, name=name, day=long_date(since))
    for step in projection.steps:
        if step.day.year >= last.year - 1:
            message = N_("{name}: follows its new level since about {month} ({change}).")
            yield _(
                message, name=name, month=month_name(step.day), change=change_text(100 * (step.factor - 1))
            )
    for change in Review.of(flow.node, outlook.ledger.results, flow.quantity).open_changes:
        followed = any(abs((change.day - step.day).days) <= LASTING_DAYS for step in projection.steps)
        if change.kind == "step" and not followed:
            message = N_("{name}: the change of level on {day} is not counted until it is confirmed.")
            yield _(message, name=name, day=long_date(change.day))
    if announced := [plain_date(c.day) for c in flow.node.changes if c.confirmed and c.day > last]:
        yield _("{name}: allows for the change announced for {days}", name=name, days=listed(announced))


def _assumptions(outlook: VolumeOutlook, flows: Sequence[Flow]) -> list[Block]:
    notes = [note for flow in flows for note in _changes(outlook, flow)]
    short = [flow.node.name for flow in flows if flow.exists[-1] and flow.span.days < 365]
    notes += naming({N_("Under a year on record, so the seasons are not known: {names}"): short})
    return [Text(note, "subpoint") for note in notes]


def _prospect_text(room: Headroom) -> str:
    return _(PROSPECT_NAMES[room.prospect]).format(*map(year_name, room.years))


def _capacity_blocks(outlook: VolumeOutlook, plants: Sequence[Flow]) -> tuple[list[Block], list[Block]]:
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
    points = []
    if full := [node.name for node, room in rooms if room.prospect == "full"]:
        points.append(_("Mean load at or over capacity in {year}: {names}", year=year, names=listed(full)))
    growing = sorted((room.years[0], node.name) for node, room in rooms if room.years)
    names = [f"{name} {year_name(when)}" for when, name in growing]
    points += naming({N_("If growth continues, capacity is reached at: {names}"): names})
    return [Text(point, "point") for point in points], [Table(_("Room to grow"), columns, rows, _("㎥/d"))]


def outlook_blocks(outlook: VolumeOutlook, key: str, point: str = "") -> list[Block]:
    """Of one quantity. The chart and the months are the total's, unless a point's id is given."""
    (this, coming), ledger = outlook.years, outlook.ledger
    flows = present(ledger.flows[key], Period(whole_year(this - 1).first, ledger.span.last))
    if not flows:
        return [Text(_("There is no recent record of this."), "conclusion")]
    budget = outlook.of_year(flows, coming)
    conclusion = _(
        "{quantity} in {year}: {expected:,.0f} thousand ㎥ expected "
        "(80% range {lower80:,.0f}~{upper80:,.0f}), from data to {day}",
        quantity=quantity_name(key),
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
