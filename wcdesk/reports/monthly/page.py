"""The page and the appendix. Both lead with totals."""

import numpy as np

from wcdesk.analysis.monthly.revenue import RevenueWater, revenue_water
from wcdesk.analysis.monthly.study import current_completion, subjects
from wcdesk.model.language import N_, _
from wcdesk.model.project import ProjectFile
from wcdesk.model.studies.monthly import SUBJECT_NAMES, Completion, GroupTotal, Subject
from wcdesk.reports.document.blocks import Block, Details, Heading, Text
from wcdesk.reports.document.long_lists import warnings
from wcdesk.reports.monthly import totals
from wcdesk.reports.monthly.method import profile_blocks, validation_blocks
from wcdesk.reports.monthly.sites import figure_columns, outlier_blocks, site_blocks

COUNTED: dict[Subject, str] = {"bills": N_("Customers"), "sites": N_("Sites"), "points": N_("Points")}
LISTED: dict[Subject, int] = {"bills": 10, "sites": 40, "points": 40}


def _total_text(result: Completion, total: GroupTotal, year: int) -> str:
    at = year - result.first_year
    volume, lower, upper = map(figure_columns(total.years[0], "")[0].text, total.years[:, at])
    name = _("Total") if total.grouping == "all" else totals.group_name(total.name)
    facts = [] if lower == upper else [_("95% range {lower} ~ {upper}", lower=lower, upper=upper)]
    if (months := totals.covered_months(total)[at]) < 12:
        facts.append(_("{months} month(s) only", months=months))
    if not result.cycles and at and total.sites[at] < total.sites[at - 1]:
        facts.append(
            _("only {now:.0f} of {before:.0f} sites", now=total.sites[at], before=total.sites[at - 1])
        )
    if (share := totals.estimated_shares(total)[at]) >= 0.5:
        facts.append(_("{share}% of it estimated", share=f"{share:.0f}"))
    if change := totals.change_in(result, total, at):
        facts.append(_("{change} on the year before", change=change))
    text = _(
        "{name} for {year}: {volume} {unit}", name=name, year=year, volume=volume, unit=result.unit
    ).strip()
    return f"{text} ({', '.join(facts)})." if facts else f"{text}."


def _conclusion(result: Completion, revenue: RevenueWater | None, year: int) -> Text:
    at = year - result.first_year
    present = [total for total in totals.leading_totals(result) if total.years[0, at] >= 0]
    sentences = [_total_text(result, total, year) for total in present[:2]]
    if revenue and (months := revenue.counts[at]):
        ratio = f"{100 * revenue.by_year.ratios[at]:.1f}"
        sentences.append(_("Revenue water: {ratio}% over {months} month(s).", ratio=ratio, months=months))
    return Text(" ".join(sentences) or _counts_text(result, "sites"), "conclusion")


def _counts_text(result: Completion, subject: Subject) -> str:
    text = _(
        "{counted}: {sites}. Months estimated: {estimated}. Recorded months to check: {doubts}.",
        counted=_(COUNTED[subject]),
        sites=f"{len(result.names):,}",
        estimated=f"{np.count_nonzero(result.estimated):,}",
        doubts=f"{len(result.outliers):,}",
    )
    cycles = [
        _(
            N_("monthly {count}") if months == 1 else N_("every {months} months {count}"),
            months=months,
            count=f"{count:,}",
        )
        for months, count in result.cycles.items()
    ]
    return " ".join([text, _("Billing cycles: {cycles}.", cycles=", ".join(cycles))]) if cycles else text


def _summary(file: ProjectFile, subject: Subject, year: int, advising: bool = False) -> list[Block]:
    result, counted = file.results.monthly[subject], _(COUNTED[subject])
    revenue, leading = revenue_water(file) if subject == "bills" else None, totals.leading_totals(result)
    advice = _("For the revenue-water ratio, import supply records for the same months. See Help.")
    return [
        _conclusion(result, revenue, year),
        *(block for total in leading for block in totals.yearly_blocks(result, total, counted)),
        Text(_counts_text(result, subject), "note"),
        *warnings(result.problems),
        *(totals.revenue_blocks(revenue, year) if revenue else []),
        *([Text(advice, "note")] if advising and subject == "bills" and not revenue else []),
        *totals.group_tables(result, year, counted),
        *(block for total in leading for block in totals.month_table(result, total, year)),
        *totals.largest_sites(result, year, LISTED[subject]),
        *outlier_blocks(result),
    ]


def monthly_blocks(file: ProjectFile, subject: Subject, year: int, site: int | None) -> list[Block]:
    """What the user has just asked for, a site or the scores, comes before the rest."""
    result = file.results.monthly[subject]
    conclusion, *summary = _summary(file, subject, year, advising=True)
    asked = [] if site is None else site_blocks(result, site)
    asked += validation_blocks(result, result.validation) if result.validation else []
    if result.profile:
        summary.append(Details(_("Means and covariance"), profile_blocks(result, result.profile, site or 0)))
    return [conclusion, *asked, *summary]


def appendix(file: ProjectFile) -> list[Block]:
    blocks: list[Block] = []
    for subject in subjects(file.project):
        if result := current_completion(file, subject):
            blocks += [
                Heading(_(SUBJECT_NAMES[subject]), 2),
                *_summary(file, subject, totals.latest_year(result)),
            ]
            blocks += validation_blocks(result, result.validation)[:1] if result.validation else []
    return blocks
