"""The joint distribution of a year's months, and how well it finds months that were hidden."""

import numpy as np

from wcdesk.model.language import N_, _
from wcdesk.model.studies.monthly import Completion, MonthlyValidation, Profile
from wcdesk.reports.document.blocks import Block, Chart, Column, Ink, Layer, Line, Points, Row, Table, Text
from wcdesk.reports.monthly.sites import as_given, figure_columns, meaning_of
from wcdesk.reports.monthly.totals import group_name

MAX_TYPES_ACROSS = 6
DRAW_INKS: tuple[Ink, ...] = ("estimate", "second", "third", "fourth", "fifth")
MONTHS = np.arange(12)
MONTH_NAMES = [str(month + 1) for month in MONTHS]
PATTERN_NAMES = {"scattered": N_("February, July, October"), "year_end": N_("October to December")}
SCORED_NAMES = {
    "history": N_("All years (recommended)"),
    "normal": N_("One year at a time"),
    "last_year": N_("Same month last year"),
}


def profile_blocks(result: Completion, profile: Profile, site: int) -> list[Block]:
    groups, means = (
        profile.groups[: MAX_TYPES_ACROSS + 1],
        np.exp(profile.group_means[: MAX_TYPES_ACROSS + 1]),
    )
    headings = [group_name(group) if group else _("All") for group in groups]
    charts = []
    for title, covariance in (
        (_("Months linked by their covariance"), profile.covariance),
        (_("Covariance ignored"), np.diag(np.diag(profile.covariance))),
    ):
        logs = np.random.default_rng(0).multivariate_normal(profile.means[site], covariance, len(DRAW_INKS))
        lines = [Line(MONTHS, year, ink=ink) for year, ink in zip(np.exp(logs), DRAW_INKS, strict=True)]
        charts.append(Chart(title, lines, _("Month"), x_names=MONTH_NAMES, height=0.8))
    note = _(
        "Five simulated years for a site of the same size and type. "
        "Where the covariance is ignored, a high month says nothing about the next."
    )
    return [
        Table(
            _("The twelve means (geometric, for one site)"),
            [Column(_("Month")), *figure_columns(means, *headings)],
            [(name, *row) for name, row in zip(MONTH_NAMES, means.T, strict=True)],
            meaning_of(result),
        ),
        Table(
            _("Covariance of the months' logarithms"),
            [
                Column(_("Month")),
                *(Column(name, 2 if profile.covariance.max() > 1 else 3) for name in MONTH_NAMES),
            ],
            [(name, *row) for name, row in zip(MONTH_NAMES, profile.covariance, strict=True)],
        ),
        Row(charts),
        Text(note, "note"),
    ]


def validation_blocks(result: Completion, validation: MonthlyValidation) -> list[Block]:
    columns = [Column(_("Hidden months")), Column(_("Method")), Column(_("Cases"))]
    columns += [Column(heading, 1) for heading in (_("Median error (%)"), _("Within the 95% range (%)"))]
    rows = [
        (
            _(PATTERN_NAMES[score.pattern]),
            _(SCORED_NAMES[score.method]),
            score.cases,
            100 * score.median_error,
            None if score.coverage is None else 100 * score.coverage,
        )
        for score in validation.scores
    ]
    site, year = validation.example_site, result.months // 12 == validation.year - 1970
    actual = as_given(result, result.volumes[site])
    layers: list[Layer] = [Line(MONTHS, actual[year], _("Recorded"))]
    examples = [score for score in validation.scores if score.method == "history"]
    for score, ink in zip(examples, DRAW_INKS, strict=False):
        hidden = np.isfinite(score.example)
        values = score.example * as_given(result, np.ones(len(year)))[year]
        layers.append(Points(MONTHS[hidden], values[hidden], _(PATTERN_NAMES[score.pattern]), ink))
    title = _("Hidden months of {site}, as estimated", site=result.names[site])
    return [
        Table(_("Accuracy on months of {year} that were hidden", year=validation.year), columns, rows),
        Chart(title, layers, _("Month"), meaning_of(result), MONTH_NAMES, height=0.8),
    ]
