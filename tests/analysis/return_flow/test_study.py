from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from wcdesk.analysis.return_flow.case import cases
from wcdesk.analysis.return_flow.forecasters.catalogue import FORECASTERS
from wcdesk.analysis.return_flow.node_study import study_node
from wcdesk.analysis.return_flow.simulation import START, simulate
from wcdesk.analysis.return_flow.study import comparison_due, run_study, stale_nodes
from wcdesk.analysis.return_flow.total import total_forecast
from wcdesk.analysis.work import Work
from wcdesk.model.node import Correction
from wcdesk.model.series import after
from wcdesk.model.settings import Assumptions, RainDay, Settings, WhatIf

QUICK = Settings(models=("ridge", "tfm", "drm", "persistence"))


@pytest.fixture(scope="module")
def county():
    return simulate()


@pytest.fixture(scope="module")
def results(county):
    return dict(run_study(county.project(), {}, Work()))


@pytest.fixture
def small():
    return simulate(plants=2, days=420).project().but(settings=QUICK)


def studies(results):
    return [result.study for result in results.values() if result.study]


def first_plant(project):
    return study_node(cases(project)["discharge1"])


def with_values(project, node_id, values):
    node = project.node(node_id)
    return project.with_node(node.but(raw=node.raw.but(values=values)))


def mean(scores, field):
    return np.mean([getattr(score, field) for score in scores])


def test_the_papers_period_splits_where_the_paper_splits(results):
    study = results["discharge1"].study
    assert (study.last_training_day, study.cutoff) == (date(2023, 2, 2), date(2024, 5, 31))
    assert study.models["auto"].backtest.forecast.shape == (485, 7)
    assert [day.day for day in study.scenarios["expected"].days] == [
        date(2024, 6, day) for day in range(1, 8)
    ]


def test_planted_lags_and_faults_are_recovered_and_storms_kept(county, results):
    for number, truth in enumerate(county.truth, 1):
        result = results[f"discharge{number}"]
        used = {lag.supply: lag.chosen for lag in result.study.lags if lag.chosen is not None}
        assert used == {f"supply{truth.supply + 1}": truth.lag}
        zeros_or_repeats = len(truth.faults) > 2
        assert zeros_or_repeats or set(result.quality.replaced_days) == set(truth.faults)
        assert set(result.quality.replaced_days) <= set(truth.faults)
        outcomes = {flag.day: flag.outcome for flag in result.quality.flags}
        assert {outcomes[after(START, day)] for day in np.argsort(truth.rain_flow)[-10:]} == {"rain"}


def test_auto_beats_the_papers_models_a_day_ahead_and_all_ranges_hold(results):
    for name in FORECASTERS:
        scores = [score for study in studies(results) for score in study.models[name].scores]
        assert 75 < mean(scores, "coverage80") < 85
        assert 92 < mean(scores, "coverage95") < 98
    for study in studies(results):
        assert study.models["auto"].scores[0].wmape < study.models[study.primary].scores[0].wmape


def test_every_forecasters_expected_values_add_up_to_the_volume(county, results):
    for name in FORECASTERS:
        forecast = sum(study.models[name].backtest.expected[:-7].mean() for study in studies(results))
        true = sum((truth.dry_flow + truth.rain_flow)[-481:-3].mean() for truth in county.truth)
        assert forecast == pytest.approx(true, rel=0.03)


def test_ranges_stay_physical_in_the_monsoon(county, results):
    for study, truth in zip(studies(results), county.truth, strict=True):
        assert study.models["auto"].backtest.bounds.max() < 1.5 * (truth.dry_flow + truth.rain_flow).max()


def test_auto_uses_a_supply_that_matters(county, results):
    project = county.project().but(settings=Settings(models=("auto",)))
    project = project.with_node(project.node("discharge4").but(supplies=()))
    unlinked = study_node(cases(project)["discharge4"]).study.models["auto"]
    assert mean(results["discharge4"].study.models["auto"].scores, "wmape") < 0.9 * mean(
        unlinked.scores, "wmape"
    )


def test_reasons_add_up_and_name_the_holiday_dip(results):
    study = results["discharge1"].study
    for reason, day in zip(study.reasons, study.scenarios["expected"].days, strict=True):
        assert sum(reason.model_dump().values()) == pytest.approx(day.expected)
        assert abs(reason.other) < 0.03 * day.value
    wednesday, memorial_day = study.reasons[4:6]
    assert memorial_day.calendar < wednesday.calendar - 150


def test_the_total_is_the_sum_with_a_range_between_independent_and_identical_errors(county, results):
    total = total_forecast(county.project(), results)
    days = [study.scenarios["expected"].days[3] for study in studies(results)]
    whole, widths = total.scenario.days[3], [day.upper80 - day.lower80 for day in days]
    assert whole.expected == pytest.approx(sum(day.expected for day in days))
    assert 1.2 * np.linalg.norm(widths) < whole.upper80 - whole.lower80 < 1.05 * sum(widths)
    assert 100 * (total.scenario.samples[:, 3] > whole.upper80).mean() == pytest.approx(10, abs=0.5)


def test_rain_outlook_and_what_if(county):
    def forecast(*rain, what_if=None):
        assumptions = Assumptions(rain=rain, what_if=what_if)
        project = county.project().but(settings=Settings(models=("auto",)), assumptions=assumptions)
        return {kind: scenario.days for kind, scenario in first_plant(project).study.scenarios.items()}

    def width(day):
        return day.upper95 - day.lower95

    def typed(kind, value, high=None):
        return forecast(RainDay(day=date(2024, 6, 1), kind=kind, value=value, high=high))["expected"]

    unknown = forecast(what_if=WhatIf(supply="supply1", factor=0))
    amount, spread, unlikely = typed("amount", 30), typed("range", 0, 60), typed("probability", 0)
    assert width(unknown["expected"][2]) > 1.5 * width(unknown["dry"][2])
    assert amount[0].value > 1.1 * unknown["dry"][0].value
    assert width(spread[0]) > width(amount[0]) > 2 * width(unknown["dry"][0])
    assert unlikely[0].value == pytest.approx(unknown["dry"][0].value, rel=0.005)
    assert width(unlikely[4]) > 1.5 * width(unknown["dry"][4])
    lost = [
        day.value - stopped.value
        for day, stopped in zip(unknown["expected"], unknown["what_if"], strict=True)
    ]
    assert lost[0] == pytest.approx(0, abs=1)
    assert lost[6] == pytest.approx(0.8 * 6500, rel=0.2)


def test_a_late_plant_is_forecast_at_the_lead_it_needs(small):
    values = small.node("discharge1").raw.values.copy()
    values[-3:] = np.nan
    result = first_plant(with_values(small, "discharge1", values))
    days = result.study.scenarios["expected"].days
    assert [(day.day, day.lead) for day in days] == [(after(small.as_of, k), k + 3) for k in range(1, 8)]


def test_a_plant_too_far_behind_is_left_out_of_the_total(small):
    project = with_values(small, "discharge1", small.node("discharge1").raw.values[:-15])
    results = dict(run_study(project, {}, Work()))
    assert results["discharge1"].study.scenarios == {}
    assert results["discharge1"].notes[0].code == "too-old"
    assert total_forecast(project, results).left_out == ("discharge1",)


def test_as_of_hides_later_days(small):
    day = after(START, 399)
    cut = small.but(nodes=[node.but(raw=node.raw.until(day)) for node in small.nodes])
    assert first_plant(small.but(settings=QUICK.but(as_of=day))) == first_plant(cut)


@pytest.mark.parametrize(
    ("values", "code"),
    [
        (np.full(420, 7.0), "constant"),
        (1000 + np.arange(420) / 3, "calculated"),
        ([], "blank"),
        (np.arange(27.0), "short"),
        ([1, *[None] * 400, 2], "sparse"),
    ],
)
def test_one_bad_node_does_not_stop_the_others(small, values, code):
    project = with_values(with_values(small, "discharge1", values), "supply1", values)
    results = dict(run_study(project, {}, Work()))
    assert results["discharge1"].failure.code == results["supply1"].failure.code == code
    assert results["discharge2"].study.scenarios
    assert "short-supply" in [note.code for note in results["discharge2"].notes]


def test_one_failing_forecaster_does_not_stop_the_others(small, monkeypatch):
    monkeypatch.setitem(FORECASTERS, "tfm", lambda history: 1 / 0)
    result = first_plant(small)
    assert list(result.study.models) == ["drm", "ridge", "persistence"]
    assert "tfm failed (ZeroDivisionError" in str(result.notes[-1])


def test_the_users_lag_and_pin_are_followed(small):
    study = first_plant(
        small.with_node(small.node("discharge1").but(lags={"supply3": 5}, pinned="gbr"))
    ).study
    assert [lag.chosen for lag in study.lags] == [1, None, 5]
    assert study.scenarios["expected"].days == study.models["gbr"].forecast


def test_only_what_changed_is_stale(small):
    results = dict(run_study(small, {}, Work()))
    plant, supply = small.node("discharge1"), small.node("supply2")
    correction = Correction(day=after(START, 9), kind="typed", old=None, new=6000)
    through_excel = plant.raw.but(values=plant.raw.values * (1 + 1e-15))
    assert not stale_nodes(small.with_node(plant.but(name="x", capacity=9, raw=through_excel)), results)
    assert stale_nodes(small.with_node(plant.but(corrections=[correction])), results) == {
        "discharge1",
        "discharge2",
        "rain1",
    }
    changed = small.with_node(supply.but(corrections=[correction]))
    assert stale_nodes(changed, results) == {"supply2", "discharge1", "discharge2"}
    assert not list(run_study(small, results, Work()))


def test_the_weekly_run_reuses_the_comparison_until_a_full_one_is_due():
    project = simulate(plants=1, days=520).project().but(settings=QUICK)
    first = dict(run_study(project.but(settings=QUICK.but(as_of=after(START, 419))), {}, Work()))
    weekly = first | dict(run_study(project, first, Work(), weekly=True))
    old, new = first["discharge1"], weekly["discharge1"]
    assert (new.diagnostics, new.study.lags) == (old.diagnostics, old.study.lags)
    assert new.study.models["persistence"].scores == old.study.models["persistence"].scores
    assert new.study.models[old.study.primary].forecast[0].day == after(START, 520)
    assert not stale_nodes(project, weekly)
    assert (comparison_due(first), comparison_due(weekly)) == (False, True)
    assert not comparison_due(weekly | dict(run_study(project, weekly, Work())))


def test_a_changed_outlook_runs_only_the_leading_model(small, monkeypatch):
    first = first_plant(small)
    storm = small.but(
        assumptions=Assumptions(rain=[RainDay(day=after(small.as_of, 1), kind="amount", value=40)])
    )
    study, afresh = first.study, first_plant(storm)
    monkeypatch.setitem(FORECASTERS, study.secondary, lambda history: 1 / 0)
    case = replace(cases(storm)["discharge1"], earlier=first)
    assert study_node(case) == afresh
    assert afresh.study.scenarios["expected"].days[0].value > study.scenarios["expected"].days[0].value


def test_a_remembered_plant_answers_an_outlook_as_a_fresh_fit_would(small, monkeypatch):
    first = dict(run_study(small, {}, Work(), remember=True))
    rain = RainDay(day=after(small.as_of, 1), kind="amount", value=40)
    storm = small.but(assumptions=Assumptions(rain=[rain], what_if=WhatIf(supply="supply1", factor=0.5)))
    pinned = storm.with_node(storm.node("discharge1").but(pinned="ridge"))
    afresh = dict(run_study(storm, first, Work()))
    assert dict(run_study(pinned, first, Work(), remember=True))["discharge1"].study.leading == "ridge"
    monkeypatch.setitem(FORECASTERS, "auto", lambda history: 1 / 0)
    assert dict(run_study(storm, first, Work(), remember=True)) == afresh != first


def test_a_comparison_is_not_reused_under_other_settings_or_from_later_days(small):
    first = dict(run_study(small, {}, Work()))
    for changed in (QUICK.but(horizon=9), QUICK.but(as_of=after(START, 399))):
        project = small.but(settings=changed)
        assert dict(run_study(project, first, Work(), weekly=True))["discharge1"] == first_plant(project)


@pytest.mark.parametrize("factor", [3, 10])
def test_a_typo_in_the_last_supply_does_not_pass_into_the_forecast(small, factor):
    values = small.node("supply1").raw.values.copy()
    values[-1] *= factor
    sound, typo = (
        first_plant(p).study.scenarios["expected"] for p in (small, with_values(small, "supply1", values))
    )
    assert typo.days[0].value < 1.4 * sound.days[0].value


def test_zeros_for_days_still_to_come_do_not_move_the_forecast(small):
    padded = with_values(small, "discharge1", np.r_[small.node("discharge1").raw.values, np.zeros(5)])
    assert first_plant(padded) == first_plant(small)


def test_ranges_survive_a_gap_of_over_a_year(county):
    project = county.project().but(settings=QUICK)
    values = project.node("discharge1").raw.values.copy()
    values[-400:-2] = np.nan
    whole, holed = (
        first_plant(p).study.scenarios["expected"].days[0]
        for p in (project, with_values(project, "discharge1", values))
    )
    assert holed.upper95 - holed.lower95 > 0.6 * (whole.upper95 - whole.lower95)
