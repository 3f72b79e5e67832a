"""What a week leaves to be checked: the saved project, and what was printed."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd
import pypdfium2

from wcdesk.model.issued import Issue
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.series import DailySeries

FIGURE = r"\d[\d,]*(?:\.\d+)?"


def text_of(pdf: Path) -> str:
    """On one line, but for a break before each point and note."""
    text = " ".join(
        " ".join(page.get_textpage().get_text_range().split()) for page in pypdfium2.PdfDocument(pdf)
    )
    return re.sub(r" ([□○※]) ", r"\n\1 ", text)


def figure(text: str) -> float:
    return float(text.replace(",", ""))


def as_series(record: DailySeries) -> pd.Series:
    return pd.Series(record.values, pd.DatetimeIndex(record.days)).dropna()


def records_of(project: Project) -> dict[str, dict[str, pd.Series]]:
    """By point and quantity. A point's own quantity is under ''."""
    return {
        node.name: {key: as_series(record.series) for key, record in {"": node, **node.others}.items()}
        for node in project.nodes
    }


@dataclass
class Evidence:
    week: int
    file: ProjectFile
    report: str
    forecast_csv: pd.DataFrame | None = None
    """From the command line."""
    screen: list[str] = field(default_factory=list)
    """From the window: the weekly page's sentences and the rows of its grid."""
    reprinted: dict[Path, Path] = field(default_factory=dict)
    """From the window: old reports, and the same printed again."""

    @property
    def page(self) -> str:
        """All that is signed."""
        return self.report.split("Appendix 1")[0]

    @property
    def issue(self) -> Issue:
        return self.file.issued[-1]

    @cached_property
    def held(self) -> dict[str, pd.DatetimeIndex]:
        project, days = self.file.project, {}
        for _number, held in project.held:
            name, own = project.node(held.node).name, as_series(held.waiting).index
            days[name] = own.union(days.get(name, own))
        return days

    def forecast(self, column: str) -> pd.DataFrame:
        """By day and plant."""
        return forecast_of(self.issue, column)

    def said(self, pattern: str) -> str:
        """The page's points and notes that match."""
        return "\n".join(line for line in self.page.splitlines() if re.search(pattern, line))


def forecast_of(issue: Issue, column: str) -> pd.DataFrame:
    return pd.DataFrame(
        {plant.name: {pd.Timestamp(d.day): getattr(d, column) for d in plant.days} for plant in issue.plants}
    )
