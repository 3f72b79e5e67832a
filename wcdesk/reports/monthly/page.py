"""The page and the appendix."""

import numpy as np

from wcdesk.analysis.monthly.study import current_completion, subjects
from wcdesk.model.language import N_, _
from wcdesk.model.project import ProjectFile
from wcdesk.model.studies.monthly import Completion, Profile
from wcdesk.reports.document.blocks import Block, Chart, Details, Ink, Line, Row, Text
from wcdesk.reports.document.long_lists import warnings
from wcdesk.reports.monthly.sites import outlier_blocks, site_blocks

DRAW_INKS: tuple[Ink, ...] = ("estimate", "second", "third", "fourth", "fifth")


def usual_site(result: Completion) -> int:
    """The first with something estimated."""
    return int(result.estimated.any(axis=1).argmax())


def _draws(profile: Profile, site: int) -> list[Block]:
    charts, months = [], np.arange(12)
    for title, covariance in (
        (_("Months linked by their covariance"), profile.covariance),
        (_("Covariance ignored"), np.diag(np.diag(profile.covariance))),
    ):
        logs = np.random.default_rng(0).multivariate_normal(profile.means[site], covariance, len(DRAW_INKS))
        lines = [Line(months, year, ink=ink) for year, ink in zip(np.exp(logs), DRAW_INKS, strict=True)]
        charts.append(
            Chart(title, lines, _("Month"), x_names=[str(month + 1) for month in months], height=0.8)
        )
    note = _(
        "Five simulated years for a site of the same size and type. "
        "Where the covariance is ignored, a high month says nothing about the next."
    )
    return [Row(charts), Text(note, "note")]


def monthly_blocks(result: Completion, site: int, signed: bool = False) -> list[Block]:
    said = N_(
        "{estimated} month(s) were estimated at {sites} site(s). {doubts} recorded month(s) need checking."
    )
    written = N_("Sites: {sites}. Months estimated: {estimated}. Recorded months to check: {doubts}.")
    counts = {"sites": len(result.names), "estimated": result.estimated.sum(), "doubts": len(result.outliers)}
    return [
        Text(
            _(written if signed else said, **{key: f"{count:,.0f}" for key, count in counts.items()}),
            "conclusion",
        ),
        *warnings(result.problems),
        *site_blocks(result, site),
        *outlier_blocks(result),
        *([Details(_("Simulated years"), _draws(result.profile, site))] if result.profile else []),
    ]


def appendix(file: ProjectFile) -> list[Block]:
    results = filter(None, (current_completion(file, subject) for subject in subjects(file.project)))
    return [block for result in results for block in monthly_blocks(result, usual_site(result), signed=True)]
