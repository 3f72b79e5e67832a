from datetime import date

import numpy as np
import pandas as pd
import pytest

from benchmarks.bod import log_from, plant, project_of
from wcdesk.analysis.bod.effluent import effluent_results
from wcdesk.analysis.bod.estimates import renewed
from wcdesk.analysis.work import Work
from wcdesk.model.project import ProjectFile
from wcdesk.model.results import Results
from wcdesk.reports.bod.alerts import alerts
from wcdesk.reports.bod.plants import appendix
from wcdesk.reports.document.blocks import Table, unfolded

DAYS = pd.date_range(end="2024-06-30", periods=120)
LIMITS = {"effluent_tp": 2, "effluent_ss": 10}


def log_table(**changes):
    table = pd.DataFrame({"TP": 5.0, "effluent_tp": 0.5, "effluent_ss": 3.0}, DAYS)
    for column, values in changes.items():
        table.loc[DAYS[[*values]], column] = list(values.values())
    return table


def test_results_over_and_near_a_limit_are_named_without_a_run():
    table = log_table(effluent_tp={-40: 9, -5: 2.004, -3: 2.5, -1: 2}, effluent_ss={-2: 8})
    assert alerts(ProjectFile(project=project_of(table, limits=LIMITS))) == [
        "Plant: Over the effluent limit: Effluent T-P on 2 days, up to 2.5 mg/L on 06-28 (Fri) (limit 2).",
        "Plant: Near the effluent limit: Effluent SS 8 mg/L on 06-29 (Sat) (limit 10).",
    ]
    assert not alerts(ProjectFile(project=project_of(table)))


def test_a_late_result_is_still_reported_and_a_past_report_sees_no_later_one():
    table = log_table(effluent_tp={-31: 3}).assign(flow=900.0)
    table.iloc[-30:, :3] = np.nan
    project = project_of(table, limits=LIMITS)
    assert "05-31" in alerts(ProjectFile(project=project))[0]
    assert not alerts(
        ProjectFile(project=project.but(settings=project.settings.but(as_of=date(2024, 5, 30))))
    )


def test_the_signed_page_names_every_plant_in_three_lines():
    project = project_of(log_table(effluent_tp={-1: 3}), limits=LIMITS)
    nodes = [project.nodes[0].but(id=name, name=name) for name in "ABCDE"]
    study = project.bod.but(plants=dict.fromkeys("ABCDE", project.bod.plants["plant"]))
    file = ProjectFile(project=project.but(nodes=nodes, bod=study))
    assert len(alerts(file)) == 5
    assert alerts(file, signed=True) == [*alerts(file)[:2], "Also over an effluent limit: C, D, E."]


def test_a_high_chance_is_reported_while_the_result_is_awaited():
    table = plant(100)[["BOD", "COD", "flow"]]
    table.iloc[-5:, 0], table.iloc[-2, 1:] = np.nan, (table.COD.max(), 60_000)
    file = ProjectFile(project=project_of(table, design_load=9000))
    assert not alerts(file)
    (text,) = alerts(file.but(results=Results(**renewed(file, Work()))))
    assert "04-09" in text and "99% chance of passing the design load of 9,000" in text
    (text,) = alerts(ProjectFile(project=project_of(table.fillna(160), design_load=9000)))
    assert ": 1, up to 9,600 kg/d on 04-09" in text


def test_removal_compares_only_the_days_with_both_samples():
    table = log_table(TP={-1: np.nan, -2: 10}, effluent_tp={-1: 4})
    blocks = unfolded(appendix(ProjectFile(project=project_of(table))))
    monthly = next(block for block in blocks if isinstance(block, Table) and block.title == "Removal rates")
    assert monthly.rows[-2:] == [["2024-05", 90], ["2024-06", pytest.approx(100 * (1 - 29 * 0.5 / 150))]]


@pytest.mark.parametrize(
    ("slope", "days", "trend"),
    [(0.01, 120, "rising"), (-0.01, 120, "falling"), (0, 120, "none"), (1, 40, "too_few")],
)
def test_trends(slope, days, trend):
    values = 5 + slope * np.arange(120) + np.random.default_rng(0).normal(0, 0.3, 120)
    assert effluent_results(log_from(pd.DataFrame({"effluent_tn": values}, DAYS)[:days]))[0].trend == trend
