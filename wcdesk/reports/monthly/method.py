"""The joint distribution of a year's months, and how well it finds months that were hidden."""

import numpy as np

from wcdesk.model.language import N_, _
from wcdesk.model.studies.monthly import METHOD_NAMES, Completion, MonthlyValidation, Profile
from wcdesk.reports.document.blocks import (
    Block,
    Chart,
    Column,
    Ink,
    Layer,
    Line,
    Points,
    Row,
    Table,
    Text,
    tabulate,
)
from wcdesk.reports.monthly.sites import as_given, figure_columns, meaning_of
from wcdesk.reports.monthly.totals import group_name

MAX_TYPES_ACROSS = 6
DRAW_INKS: tuple[Ink, ...] = ("estimate", "second", "third", "fourth", "fifth")
MONTHS = np.arange(12)
MONTH_NAMES = [str(month + 1) for month in MONTHS]
PATTERN_NAMES = {"scattered": N_("February, July, October"), "year_end": N_("October to December")}
SCORED_NAMES: dict[str, str] = {"last_year": N_("Same month last year")} | dict(METHOD_NAMES.items())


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
    table = tabulate(
        _("Accuracy on months of {year} that were hidden", year=validation.year),
        validation.scores,
        (_("Hidden months"), lambda score: _(PATTERN_NAMES[score.pattern])),
        (_("Method"), lambda score: _(SCORED_NAMES[score.method])),
        (_("Cases"), lambda score: score.cases),
        (Column(_("Median error (%)"), 1), lambda score: 100 * score.median_error),
        (Column(_("Within the 95% range (%)"), 1), lambda score: score.coverage and 100 * score.coverage),
    )
    site, year = validation.example_site, result.months // 12 == validation.year - 1970
    actual = as_given(result, result.volumes[site])
    layers: list[Layer] = [Line(MONTHS, actual[year], _("Recorded"))]
    examples = [score for score in validation.scores if score.method == "history"]
    for score, ink in zip(examples, DRAW_INKS, strict=False):
        hidden = np.isfinite(score.example)
        values = score.example * as_given(result, np.ones(len(year)))[year]
        layers.append(Points(MONTHS[hidden], values[hidden], _(PATTERN_NAMES[score.pattern]), ink))
    title = _("Hidden months of {site}, as estimated", site=result.names[site])
    return [table, Chart(title, layers, _("Month"), meaning_of(result), MONTH_NAMES, height=0.8)]
