"""The example project. It ends yesterday, with a storm ahead, three village plants and a young one."""

from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
from openpyxl import Workbook

from wcdesk.analysis.return_flow.simulation import DAYS, simulate
from wcdesk.model.language import _
from wcdesk.model.node import Role
from wcdesk.model.office import Office
from wcdesk.model.project import Project
from wcdesk.model.series import after
from wcdesk.model.settings import Assumptions, RainDay
from wcdesk.storage.example import tables
from wcdesk.storage.importing.records.arrival import import_files

CAPACITIES = (9000, 4600, 9000, 3400, 300, 150, 240, 1500)
SCALES = (1, 1, 1, 1, 0.022, 0.028, 0.022, 0.4)
RECORD_DAYS = (DAYS, DAYS, DAYS, DAYS, 330, 330, 330, 100)
OFFSETS = ((0, 0), (-6, 4), (7, 2), (3, -6), (-9, -5), (9, 7), (-3, 7), (-5, -3))
"""Of the plants from the county's centre, in hundredths of a degree."""
LABORATORY_DAYS = 500
INSTREAM_TARGET = 0.15
PHOSPHORUS_LIMIT = 0.2


def _workbook(path: Path, unit: str, table: pd.DataFrame) -> Path:
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet(_("Daily values"))
    for letter in "ABCDEFGHI":
        sheet.column_dimensions[letter].width = 22
    sheet.append([_("Simulated data for a made-up county")])
    sheet.append([unit])
    sheet.append([_("Date"), *table])
    for day, values in zip(table.index.date, table.to_numpy().tolist(), strict=True):
        sheet.append([day, *(None if np.isnan(value) else value for value in values)])
    workbook.save(path)
    return path


def _storm_ahead(today: date) -> Assumptions:
    dry = [RainDay(day=after(today, offset), kind="amount", value=0) for offset in (0, 1, 2, 5, 6)]
    storm = RainDay(day=after(today, 3), days=2, kind="range", value=40, high=70)
    return Assumptions(rain=sorted([*dry, storm], key=lambda entry: entry.day))


def example_project(folder: Path) -> Project:
    today = date.today()
    county = simulate(len(CAPACITIES), start=after(today, -DAYS))
    days = pd.date_range(end=after(today, -1), periods=DAYS)
    supplies = [_("Gaon waterworks"), _("Nuri waterworks"), _("Dasom waterworks")]
    plants = [_("Raon sewage plant"), _("Mir sewage plant"), _("Saebit sewage plant"), _("Ara sewage plant")]
    plants += [
        _("Sol village plant"),
        _("Byeol village plant"),
        _("Naru village plant"),
        _("Haneul sewage plant"),
    ]
    rain, temperature = _("Rainfall (mm)"), _("Mean temperature (℃)")
    supply = pd.DataFrame(np.transpose(county.supplies), days, supplies)
    discharge = (pd.DataFrame(np.transpose(county.discharges), days, plants) * np.array(SCALES)).round()
    discharge = discharge.where(np.arange(DAYS, 0, -1)[:, None] <= RECORD_DAYS)
    weather = pd.DataFrame({rain: county.rain, temperature: county.temperature}, days)
    folder.mkdir(parents=True, exist_ok=True)
    unit = _("(unit: ㎥/d)")
    files = [
        _workbook(folder / "simulated-supply.xlsx", unit, supply),
        _workbook(folder / "simulated-discharge.xlsx", unit, discharge),
        _workbook(folder / "simulated-weather.xlsx", "", weather),
    ]
    roles: dict[str, Role] = dict.fromkeys(supplies, "supply")
    roles |= dict.fromkeys(plants, "discharge")
    roles |= {rain: "rain", temperature: "temperature"}
    office = Office(
        name=_("Example County Water Office"), approvers=(_("Officer"), _("Team head"), _("Director"))
    )
    project = Project(name=_("Example county (simulated)"), simulated=True, office=office)
    project = import_files(project, files, roles).project

    true_flow = pd.Series(county.truth[0].dry_flow + county.truth[0].rain_flow, days)
    further = {
        "laboratory": tables.laboratory_log(plants[0], true_flow[-LABORATORY_DAYS:]),
        "meters": tables.meter_export(after(today, -1)),
        "monthly": tables.bills(supply.interpolate().sum(axis=1)),
        "stations": tables.well_survey(),
    }
    for kind, table in further.items():
        table.to_csv(path := folder / f"simulated-{kind}.csv", index=False, encoding="utf-8-sig")
        project = import_files(project, [path], expected=kind, creating=True).project

    for plant, capacity, offset in zip(project.included("discharge"), CAPACITIES, OFFSETS, strict=True):
        location = tuple(np.add(tables.CENTRE, np.divide(offset, 100)).round(2).tolist())
        project = project.with_node(plant.but(capacity=capacity, location=location))
    first = project.included("discharge")[0]
    return project.but(
        settings=project.settings.but(instream_target=INSTREAM_TARGET),
        assumptions=_storm_ahead(today),
        bod=project.bod.with_settings(first.id, limits={"effluent_tp": PHOSPHORUS_LIMIT}),
    )
