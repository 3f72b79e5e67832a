"""The handover sheet: all that a successor needs in order to carry on from the project alone."""

from wcdesk.analysis.return_flow.quality.doubts import Review
from wcdesk.model.language import _, plain_date
from wcdesk.model.mapping import MEASURE_NAMES
from wcdesk.model.node import ROLE_NAMES
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.results import NodeResults
from wcdesk.reports.document.blocks import Block, Cell, Column, Heading, Table, Text
from wcdesk.reports.document.long_lists import first_rows
from wcdesk.reports.importing import history_table
from wcdesk.reports.return_flow.doubts import changes_table
from wcdesk.reports.return_flow.method import settings_table
from wcdesk.reports.return_flow.quality import events_table
from wcdesk.reports.return_flow.questions import open_questions, question_table
from wcdesk.reports.return_flow.words import listed, model_name

MAX_ROWS, LATEST_IMPORTS = 20, 8


def _routine(project: Project) -> list[Block]:
    folder = project.office.weekly_folder
    steps = [
        _("Each week, put the plants' new files in {folder}", folder=folder)
        if folder
        else _("Each week, drop the plants' new files on the Weekly run page. No weekly folder is set."),
        _("On the Weekly run page, press Forecast this week and type the rain outlook."),
        _("Answer the open questions there, then print the report and have it signed."),
        _(
            "Each month, print the first tab of Monthly summary. "
            "Each autumn, its outlook gives the budget figure."
        ),
        _("Announce works, shutdowns and new districts on the Quality review page, and save the project."),
    ]
    return [Heading(_("The routine")), *(Text(f"{number}. {step}") for number, step in enumerate(steps, 1))]


def _sources(project: Project) -> Table:
    nodes, rows = project.by_id, list[list[Cell]]()
    for node in nodes.values():
        mappings = [mapping for mapping in project.mappings if mapping.node == node.id]
        for mapping in mappings:
            source, series = mapping.source, node.record(mapping.quantity or node.role).series
            numbers = (at for at, entry in enumerate(project.imports) if source in entry.taught)
            file = source.file or next((project.imports[at].file for at in numbers), "")
            place = " › ".join(dict.fromkeys(filter(None, (source.sheet, source.facility, source.heading))))
            reading = " ".join(
                filter(None, (mapping.unit, mapping.measure and _(MEASURE_NAMES[mapping.measure])))
            )
            last = plain_date(series.end) if len(series) else None
            rows.append([node.title(mapping.quantity), file or None, place or None, reading or None, last])
        if not mappings and len(node.raw):
            rows.append([node.name, _("No file is remembered"), None, None, plain_date(node.raw.end)])
    headings = _("Point"), _("File, without its date"), _("Sheet and column"), _("Read as"), _("Last day")
    return Table("", list(map(Column, headings)), rows)


def _points(project: Project) -> Table:
    rows: list[list[Cell]] = []
    for node in (node for node in project.nodes if node.role != "station"):
        gauge, facts = project.rain_of(node), [] if node.included else [_("Left out of the study")]
        if node.role == "discharge":
            linked = [*project.supplies_of(node), *filter(None, [gauge])]
            facts += [_("Linked to {names}", names=listed([each.name for each in linked]))] if linked else []
            facts += [_("Forecast by {model}", model=model_name(node.pinned))] if node.pinned else []
        if node.supply_share < 1:
            facts.append(_("{share:.0%} serves this system", share=node.supply_share))
        about = "\n".join(filter(None, (*facts, node.notes)))
        rows.append([node.name, _(ROLE_NAMES[node.role]), node.group or None, node.capacity, about or None])
    headings = _("Point"), _("Role"), _("Group"), _("Capacity"), _("Notes")
    return Table(_("Points"), list(map(Column, headings)), rows, _("㎥/d"))


def _office(file: ProjectFile) -> Table:
    office, settings = file.project.office, file.project.settings
    last = max(file.issued, key=lambda issue: issue.number or 0, default=None)
    issued = last and last.number and f"{_('No. {number}', number=last.number)}, {plain_date(last.issued_on)}"
    rows: list[list[Cell]] = [
        [_("Weekly folder"), office.weekly_folder or None],
        [_("Approval box"), ", ".join(office.approvers) or None],
        [_("Instream-flow target (㎥/s)"), settings.instream_target and f"{settings.instream_target:g}"],
        [_("Last report issued"), issued or None],
    ]
    if settings.as_of:
        rows.append([_("Data cut-off, fixed in the settings"), plain_date(settings.as_of)])
    table = settings_table(file.project)
    return Table(_("Office and forecast"), table.columns, [*rows, *table.rows])


def _events(project: Project, results: NodeResults) -> list[Block]:
    """What people have entered is listed whole; what the record alone shows is among the open questions."""
    notes = events_table(project.nodes)
    changes = changes_table([Review.of(node, results) for node in project.nodes if node.changes])
    return [table for table in (notes, changes) if table.rows] or [Text(_("None has been entered."))]


def _imports(project: Project) -> list[Block]:
    history = history_table(project).only(slice(1, 4))
    return (
        [Table(_("Latest imports"), history.columns, history.rows[:LATEST_IMPORTS])] if history.rows else []
    )


def handover_blocks(file: ProjectFile, results: NodeResults) -> list[Block]:
    """`results` are the current screenings."""
    project = file.project
    questions, latest = open_questions(project, results), project.latest_discharge
    conclusion = _(
        "{plants} plant(s), with data to {day} and {questions} open question(s). "
        "Hand over the project file: it holds the data, settings and issued reports.",
        plants=len(project.included("discharge")),
        day=plain_date(latest) if latest else "-",
        questions=len(questions),
    )
    return [
        Text(conclusion, "conclusion"),
        *_routine(project),
        Heading(_("Which file feeds which point")),
        _sources(project),
        *_imports(project),
        Heading(_("Open questions")),
        *(first_rows(question_table(questions), MAX_ROWS) if questions else [Text(_("There are none."))]),
        Heading(_("Known events")),
        *_events(project, results),
        Heading(_("Settings")),
        _points(project),
        _office(file),
    ]
