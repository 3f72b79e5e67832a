"""What every report has around its content: a title, the marks of simulated data, numbered appendices."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from wcdesk.model.clock import today
from wcdesk.model.language import _, long_date
from wcdesk.model.project import Project
from wcdesk.reports.document.blocks import Block, Heading, PageBreak, Text, Title


def title_block(
    project: Project,
    text: str,
    data_to: str = "",
    signed: bool = False,
    standing: str = "",
    footer: Sequence[str] = (),
) -> Title:
    """`standing` is its number, or that it is a draft. `footer` takes the title's place on every page."""
    office, prepared = project.office, _("Prepared on {day}", day=long_date(today()))
    about = [standing, office.name or project.name, prepared, data_to and _("Data to {day}", day=data_to)]
    # What matters most comes first, as a long footer is cut short.
    foot = [_("Simulated data") if project.simulated else "", standing, *(footer or [text]), office.name]
    approvers = office.approvers if signed else ()
    return Title(text, " · ".join(filter(None, about)), approvers, " · ".join(filter(None, foot)))


def simulated_warning(project: Project) -> list[Text]:
    return [Text(_("Simulated data: no real facility is described."), "warning")] if project.simulated else []


def numbered_appendices(sections: Mapping[str, Sequence[Block]]) -> list[Block]:
    """By their titles in English. Each starts a page."""
    blocks: list[Block] = []
    for number, (title, section) in enumerate(sections.items(), 1):
        blocks += [PageBreak(), Heading(_("Appendix {number}. {name}", number=number, name=_(title)))]
        blocks += [replace(block, level=2) if isinstance(block, Heading) else block for block in section]
    return blocks
