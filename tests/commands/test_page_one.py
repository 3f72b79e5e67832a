"""Every number on the signed page, worked out again from the files that the run leaves."""

import json
import re

import numpy as np
import pandas as pd
import pypdfium2
import pytest

from wcdesk.analysis.return_flow.simulation import START, simulate
from wcdesk.model.office import Office
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.settings import Settings
from wcdesk.storage.importing.records.arrival import import_files
from wcdesk.storage.project.project_file import save

CAPACITIES = pd.Series({"North": 6400.0, "South": 9000.0, "East": 30000.0})


def numbers(text):
    return [float(number.replace(",", "")) for number in re.findall(r"\d[\d,]*\.?\d*", text)]


def test_page_one_agrees_with_the_output_files(wcdesk, tmp_path):
    county = simulate(plants=3, days=136, seed=5)
    columns = [(truth.dry_flow + truth.rain_flow).round() for truth in county.truth]
    flows = pd.DataFrame(dict(zip(CAPACITIES.index, columns, strict=True)), pd.date_range(START, periods=136))
    flows.iloc[-3:, 2] = np.nan  # East is late.
    flows.assign(rain=county.rain).rename_axis("date").to_csv(tmp_path / "flows.csv")
    roles = dict.fromkeys(flows, "discharge") | {"rain": "rain"}
    project = Project(settings=Settings(models=("auto",)), office=Office(appendices=()))
    project = import_files(project, [tmp_path / "flows.csv"], roles).project
    nodes = [node.but(capacity=CAPACITIES.get(node.name)) for node in project.nodes]
    save(ProjectFile(project=project.but(nodes=nodes)), tmp_path / "project.json")
    assert wcdesk("forecast", tmp_path / "project.json", "--out", tmp_path).exit_code == 0

    (page,) = pypdfium2.PdfDocument(tmp_path / "report.pdf")
    text = " ".join(page.get_textpage().get_text_range().split())
    rows = pd.read_csv(tmp_path / "forecast.csv")
    expected = rows.pivot(index="date", columns="node", values="expected")
    saved = json.loads((tmp_path / "project.json").read_text(encoding="utf-8"))["results"]["nodes"]
    studies = {node.name: saved[node.id]["study"] for node in nodes if node.capacity}
    last_week, on_time = flows[-7:], ["North", "South"]

    def shown(pattern):
        return numbers(re.search(pattern, text)[1])

    def change(names):
        return abs(100 * (expected[names].mean().sum() / last_week[names].mean().sum() - 1))

    for name, capacity in CAPACITIES.items():
        peaks = np.maximum.accumulate(studies[name]["storm_peaks"])
        rain = min(np.interp(capacity, peaks, [0, 5, 10, 20, 30, 50, 80, 120, 200]), 200)
        *row, limit = shown(rf"{name} ((?:[\d,]+ ){{10}}(?:(?:up|down) [\d.]+%|-) (?:> )?\d+)")
        mean = expected[name].mean()
        assert row[:10] == pytest.approx([capacity, *expected[name], mean, 100 * mean / capacity], abs=0.51)
        assert row[10:] == pytest.approx([change([name])] if name in on_time else [], abs=0.051)
        assert rain - 5 < limit <= rain
    total = expected.sum(axis=1)
    assert shown(r"Total ((?:[\d,]+ ){10})") == pytest.approx(
        [CAPACITIES.sum(), *total, total.mean(), 100 * total.mean() / CAPACITIES.sum()], abs=0.51
    )
    samples = sum(np.array(study["scenarios"]["expected"]["samples"]) for study in studies.values())
    mean, _level, low, high = shown(r"should average (.*?)\),")
    assert [mean, low, high] == pytest.approx(
        [total.mean(), *np.quantile(samples.mean(axis=1), [0.1, 0.9])], rel=0.003
    )
    assert shown(r"\), (?:up|down) (.*?) \(without East") == pytest.approx([change(on_time)], abs=0.051)
    width = np.ptp(np.quantile(samples, [0.1, 0.9], axis=0), axis=0).sum()
    assert shown(r"±(\d+)%") == pytest.approx([50 * width / total.sum()], abs=0.7)
    chance = rows[rows.node == "North"].chance_over_capacity.max()
    assert shown(r"May exceed capacity: North .*?chance (\d+)%") == pytest.approx([chance], abs=0.51)
    over = last_week.North[last_week.North > CAPACITIES.North]
    assert shown(r"last week, .*?: North (.*?%)") == pytest.approx([len(over), over.max() / 64], abs=0.51)
    assert "East (missing from 05-13 (Wed))" in text
