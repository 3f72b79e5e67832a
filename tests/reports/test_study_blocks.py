"""The forecast, comparison and diagnostics blocks, on a simulated county with every kind of plant."""

from datetime import date
from itertools import pairwise

import numpy as np
import pytest

from wcdesk.analysis.return_flow.measured import measured, studies
from wcdesk.analysis.return_flow.simulation import simulate
from wcdesk.analysis.return_flow.study import run_study
from wcdesk.analysis.work import Work
from wcdesk.controllers.catalogue import APPENDICES
from wcdesk.model.language import set_language
from wcdesk.model.problem import problem
from wcdesk.model.project import ProjectFile
from wcdesk.model.results import Results
from wcdesk.model.series import after
from wcdesk.model.settings import PAPER_MODELS, Assumptions, RainDay, Settings, Thresholds, WhatIf
from wcdesk.model.studies.diagnostics import Decomposition
from wcdesk.model.studies.forecast import Reason, Score
from wcdesk.reports.document.blocks import Band, Chart, Heading, Level, Table, Text
from wcdesk.reports.return_flow import backtest, comparison, conclusions, diagnostics, forecast, reasons

AS_OF = date(2021, 5, 14)


@pytest.fixture(scope="module")
def county():
    """Plant 1 is on time, 2 is three days late, 3 is too old, and 4 is too short. Supply 1 is halved."""
    project = simulate(days=500).project()
    cuts = {"discharge2": 3, "discharge3": 30, "discharge4": 480}
    capacities = {"discharge1": 7000, "discharge2": 2700}
    nodes = [
        node.but(raw=node.raw.until(after(AS_OF, -cuts.get(node.id, 0))), capacity=capacities.get(node.id))
        for node in project.nodes
    ]
    rain = [RainDay(day=after(AS_OF, 2), kind="range", value=30, high=50)]
    project = project.but(
        nodes=nodes,
        settings=Settings(models=("auto", "tfm", "gbr", "ridge", "persistence")),
        assumptions=Assumptions(rain=rain, what_if=WhatIf(supply="supply1", factor=0.5)),
    )
    return project, dict(run_study(project, {}, Work()))


def column(table, heading):
    at = [column.heading for column in table.columns].index(heading)
    return [row[at] for row in table.rows]


def layer(chart, label):
    return next(layer for layer in chart.layers if layer.label == label)


def words(blocks):
    return "\n".join(block.text for block in blocks if isinstance(block, Text))


def as_file(project, results):
    return ProjectFile(project=project, results=Results(nodes=results))


def of_plant(county, number):
    return forecast.plant_forecast(as_file(*county), county[0].node(f"discharge{number}"))


def test_the_fan_chart_has_the_record_the_rain_the_ranges_and_the_capacity(county):
    project, results = county
    chart = forecast.fan_chart(of_plant(county, 1))
    days = results["discharge1"].study.scenarios["expected"].days
    assert layer(chart, "Observed").x[-1] == np.datetime64(AS_OF)
    assert layer(chart, "Observed").y[-9:].tolist() == project.node("discharge1").raw.values[-9:].tolist()
    assert layer(chart, "Rainfall (mm)").y.tolist() == project.node("rain1").raw.values[-21:].tolist()
    assert layer(chart, "Rain outlook (mm)").y[1] == 40
    assert layer(chart, "95% range").upper[1:].tolist() == [day.upper95 for day in days]
    assert layer(chart, "Capacity") == Level(7000, "Capacity")


def test_a_late_plant_has_the_same_days_and_no_invented_history(county):
    late = of_plant(county, 2)
    assert column(forecast.day_table(late), "Date") == [after(AS_OF, lead) for lead in range(1, 8)]
    assert np.isnan(late.history.values[-4:]).tolist() == [False, True, True, True]
    grid = comparison.verdict_tables(late.plants)
    assert [table.columns[-1].heading for table in grid] == ["7 d ahead", "10 d ahead"]


def test_the_total_adds_the_plants_that_have_a_forecast_and_names_the_rest(county):
    total, first, second = (
        forecast.system_forecast(as_file(*county)),
        of_plant(county, 1),
        of_plant(county, 2),
    )
    assert of_plant(county, 3) is None and of_plant(county, 4) is None
    assert total.left_out == ("discharge 3", "discharge 4")
    flows = [[day.expected for day in each.days] for each in (total, first, second)]
    assert flows[0] == pytest.approx(np.add(*flows[1:]))
    assert total.capacity == 9700 and first.chances[1] > 10
    assert (total.chances >= np.maximum(first.chances, second.chances)).all()
    assert (total.chances <= first.chances + second.chances + 1e-9).all()
    parts = reasons.reason_table(total.reasons)
    assert column(parts, "Expected flow") == pytest.approx(flows[0])


def test_a_total_never_shows_a_scenario_that_only_some_plants_have(county):
    project, results = county
    study = results["discharge2"].study
    without = study.but(scenarios={kind: study.scenarios[kind] for kind in ("expected", "dry")})
    midway = results | {"discharge2": results["discharge2"].but(study=without)}
    assert "what_if" in forecast.system_forecast(as_file(project, results)).scenarios
    assert "what_if" not in forecast.system_forecast(as_file(project, midway)).scenarios


def test_scenarios_stand_side_by_side_and_say_where_the_supply_does_nothing(county):
    table = forecast.scenario_table(of_plant(county, 1))
    assert column(table, "Rain outlook")[:2] == ["Unknown", "30~50 mm"]
    assert column(table, "If it stays dry")[1] < column(table, "Expected")[1]
    assert column(table, "With the supply change")[4] < 0.85 * column(table, "Expected")[4]
    said = reasons.what_if_sentences(county[0], forecast.system_forecast(as_file(*county)).plants)
    assert said[0] == "Supply change: supply 1 at 50% of its usual flow."
    assert "no clear effect" in said[1] and said[1].endswith(": discharge 2")


def test_reasons_name_the_holiday_and_leave_out_what_is_too_small():
    monday, tuesday = date(2024, 9, 16), date(2024, 9, 17)
    parts = {
        monday: Reason(usual=5000, calendar=80, rain=1200, supply=10, other=0),
        tuesday: Reason(usual=5000, calendar=-400, rain=300, supply=-20, other=0),
    }
    assert reasons.reason_sentences(parts, {tuesday: "Chuseok"}, gauged=True) == [
        "Usual level: 5,000 ㎥/d in recent dry weather.",
        "Day of the week: up to 80 ㎥/d more, on 09-16 (Mon).",
        "Chuseok: up to 400 ㎥/d less, on 09-17 (Tue).",
        "Rain, fallen and expected: up to 1,200 ㎥/d more, on 09-16 (Mon).",
    ]


def test_the_forecast_appendix_gives_every_plant_a_chart_or_a_reason(county):
    blocks = forecast.appendix(as_file(*county))
    after_headings = [type(block) for before, block in pairwise(blocks) if isinstance(before, Heading)]
    assert after_headings == [Chart, Chart, Text, Text]
    for phrase in ("Simulated data", "too old to forecast", "too short", "season's usual rain"):
        assert phrase in words(blocks)
    assert "Birthday" in "".join(column(forecast.day_table(of_plant(county, 1)), "Holiday"))


@pytest.mark.parametrize("lead", [1, 5])
def test_the_plotted_backtest_gives_back_the_scored_error(county, lead):
    project, results = county
    result = results["discharge1"]
    model, observed = (
        result.study.models["ridge"],
        measured(project.node("discharge1"), results),
    )
    chart = backtest.backtest_blocks(model.backtest, observed, lead)[0]
    seen, said, band = (layer(chart, name) for name in ("Observed", "Forecast value", "80% range"))
    score = model.scores[lead - 1]
    assert 100 * np.nansum(abs(seen.y - said.y)) / np.nansum(seen.y) == pytest.approx(score.wmape)
    assert 100 * ((band.lower <= seen.y) & (seen.y <= band.upper)).sum() / score.days == pytest.approx(
        score.coverage80
    )


def test_a_saved_backtest_is_drawn_without_ranges_and_says_so(county):
    project, results = county
    model = results["discharge1"].for_saving().study.models["persistence"]
    chart, note = backtest.backtest_blocks(model.backtest, project.node("discharge1").series, 1)
    assert layer(chart, "Forecast value").y[1:].tolist() == layer(chart, "Observed").y[:-1].tolist()
    assert not any(isinstance(layer, Band) for layer in chart.layers) and "last 90 days" in note.text


def test_the_five_models_are_drawn_over_the_whole_test_also_once_saved(county):
    project, results = county
    result, observed = results["discharge1"], measured(project.node("discharge1"), results)
    chart = backtest.all_models_blocks(result.for_saving().for_saving().study, observed)[0]
    *models, seen = chart.layers
    assert len(seen.y) == len(result.study.models["ridge"].backtest.forecast) - 1 > 90
    compared = [name for name in PAPER_MODELS if name in result.study.models]
    assert len(compared) > 1
    for name, said in zip(compared, models, strict=True):
        wmape = 100 * np.nansum(abs(seen.y - said.y)) / np.nansum(seen.y)
        assert wmape == pytest.approx(result.study.models[name].scores[0].wmape, abs=0.01)


def test_table_3_marks_the_choice_and_an_undefined_score_gives_its_reason(county):
    plant, study = studies(*county)[0]
    flat = Score(lead=1, days=3, why=problem("few-scored", "Too few measured days to score."))
    study = study.but(
        models=study.models | {"gbr": study.models["gbr"].but(scores=[flat])},
        primary="ridge",
        secondary="tfm",
    )
    table = comparison.first_lead_table([(plant, study)])
    kge = dict(zip(column(table, "Chosen as"), column(table, "KGE"), strict=True))
    assert [kge[role] for role in ("In use", "Primary", "Secondary")] == [
        study.models[name].scores[0].kge for name in ("auto", "ridge", "tfm")
    ]
    assert (column(table, "Chosen as")[0], column(table, "KGE")[-1]) == ("In use", "undefined")
    assert "(Gradient boosting (GBR)): Too few" in words(comparison.undefined_notes([(plant, study)]))
    by_lead = comparison.lead_table([(plant, study)])
    assert column(by_lead, "TFM\nWMAPE (%)") == [score.wmape for score in study.models["tfm"].scores]


def test_the_comparison_appendix_prints_the_thresholds_and_labels_observed_rain(county):
    project, results = county
    assert "knew the rain" not in words(comparison.appendix(project, results))
    result = results["discharge1"]
    told = results | {"discharge1": result.but(study=result.study.but(observed_rain=True))}
    blocks = comparison.appendix(project.but(settings=Settings(thresholds=Thresholds(wmape=7.5))), told)
    assert "knew the rain" in words(blocks) and "at most 7.5%" in words(blocks)
    assert all(isinstance(block, Table | Text) for block in blocks)


def test_a_worse_pinned_model_is_told_which_did_better(county):
    plant, study = studies(*county)[0]
    assert "was more accurate on average: " in conclusions.comparison_conclusion(
        plant, study.but(leading="persistence")
    )


def test_what_the_models_learned_is_named_after_the_points(county):
    project, results = county
    models = results["discharge1"].study.models
    impulses, coefficients = backtest.insight_blocks(project, models["tfm"].insight)
    assert impulses.charts[0].title == "Impulse response: supply 1"
    assert np.argmax(impulses.charts[0].layers[0].y) == 1
    assert "supply 1, lag 1 d" in column(coefficients, "Term")
    shares = column(backtest.insight_blocks(project, models["gbr"].insight)[1], "Importance (%)")
    assert sum(shares) == pytest.approx(100) and shares == sorted(shares, reverse=True)


def test_table_2_has_the_planted_lags_and_says_where_there_is_none(county):
    project, results = county
    rows = diagnostics.lag_table(diagnostics.links(project, results)).rows
    uses = {row[:2]: row[2] for row in rows}
    assert (uses["discharge 1", "supply 1"], uses["discharge 2", "supply 2"]) == ("1 d", "3 d")
    assert uses["discharge 1", "supply 3"] == "None: no clear effect"
    result = results["discharge1"]
    none = result.study.but(lags=[lag.but(p_value=0.5, chosen=None) for lag in result.study.lags])
    said = words(diagnostics.appendix(project, results | {"discharge1": result.but(study=none)}))
    assert "No supply clearly affects the discharge of: discharge 1" in said


def test_the_quietest_weekday_is_the_planted_sunday(county):
    project, results = county
    said = conclusions.diagnostics_conclusion(project.node("supply1"), results["supply1"].diagnostics, [])
    assert "lowest on Sun" in said


def test_storms_are_not_taken_for_a_weekly_pattern(county):
    """STL gave Mondays the storms, and its remainder takes them back on the weeks without one."""
    project, results = county
    monday, storm = np.arange(364) % 7 == 0, np.arange(364) % 35 == 0
    parts = Decomposition(
        start=date(2024, 1, 1),
        trend=np.full(364, 3e4),
        weekly=9e3 * monday,
        remainder=45e3 * storm - 9e3 * monday,
    )
    found = results["discharge1"].diagnostics.but(decomposition=parts)
    assert "hardly differ" in conclusions.diagnostics_conclusion(project.node("discharge1"), found, [])


def test_a_worse_model_never_looks_better_for_its_kge(county):
    plant, study = studies(*county)[0]
    scores = {
        "ridge": Score(lead=1, days=99, wmape=15, verdict="trend", grade="trend"),
        "tfm": Score(lead=1, days=99, wmape=9, verdict="usable", grade="usable"),
        "auto": Score(lead=1, days=99, wmape=4, verdict="trend", grade="usable"),
    }
    models = {name: study.models[name].but(scores=[score]) for name, score in scores.items()}
    rows = comparison.verdict_tables([(plant, study.but(models=models))], full=True)[0].rows
    assert [row[1] for row in rows] == ["● Meets 4.0%", "● Meets 9.0%", "○ Nearly 15.0%"]
    assert ["in use" in row[0] for row in rows] == [True, False, False]


def test_the_week_s_reason_is_its_largest_cause():
    monday = date(2024, 9, 16)
    calm = Reason(usual=5000, calendar=-400, rain=100, supply=10, other=0)
    assert "stay near its usual" in reasons.main_reason({monday: calm}, {}, "fallen")
    assert reasons.main_reason({monday: calm}, {monday: "Chuseok"}, "fallen") == (
        "Chuseok should take about 400 ㎥/d off the usual flow on 09-16 (Mon)."
    )
    assert reasons.main_reason({monday: calm.but(rain=17_640)}, {}, "forecast") == (
        "The forecast rain should add about 17,600 ㎥/d to the usual flow on 09-16 (Mon)."
    )


@pytest.mark.parametrize("name", ["plants", "comparison", "diagnostics"])
def test_an_appendix_is_empty_without_results_and_whole_in_korean(county, name):
    appendix = next(each for each in APPENDICES if each.id == name)
    assert appendix.blocks(as_file(county[0], {})) == []
    set_language("ko")
    blocks = appendix.blocks(as_file(*county))
    assert "모의 자료" in words(blocks) and "{" not in words(blocks)
    assert all(len(row) == len(t.columns) for t in blocks if isinstance(t, Table) for row in t.rows)
