"""The simulated example county, written as an office's workbooks and read back through the importer."""

from pathlib import Path

import numpy as np
from openpyxl import Workbook

from wcdesk.analysis.return_flow.simulation import START, simulate
from wcdesk.model.language import _
from wcdesk.model.node import Role
from wcdesk.model.office import Office
from wcdesk.model.project import Project
from wcdesk.model.series import after
from wcdesk.model.value import Floats
from wcdesk.storage.importing.records.arrival import import_files

CAPACITIES = (9000, 4000, 7500, 2600)
INSTREAM_TARGET = 0.15


def _write(path: Path, unit: str, columns: dict[str, Floats]) -> Path:
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet(_("Daily values"))
    for letter in "ABCDE":
        sheet.column_dimensions[letter].width = 22
    sheet.append([_("Simulated data for a made-up county")])
    sheet.append([unit])
    sheet.append([_("Date"), *columns])
    for day, values in enumerate(np.column_stack(list(columns.values())).tolist()):
        sheet.append([after(START, day), *(None if np.isnan(value) else value for value in values)])
    workbook.save(path)
    return path


def example_project(folder: Path) -> Project:
    county = simulate()
    supplies = [_("Gaon waterworks"), _("Nuri waterworks"), _("Dasom waterworks")]
    plants = [_("Raon sewage plant"), _("Mir sewage plant"), _("Saebit sewage plant"), _("Ara sewage plant")]
    rain, temperature = _("Rainfall (mm)"), _("Mean temperature (℃)")
    folder.mkdir(parents=True, exist_ok=True)
    unit = _("(unit: ㎥/d)")
    files = [
        _write(folder / "simulated-supply.xlsx", unit, dict(zip(supplies, county.supplies, strict=True))),
        _write(folder / "simulated-discharge.xlsx", unit, dict(zip(plants, county.discharges, strict=True))),
        _write(folder / "simulated-weather.xlsx", "", {rain: county.rain, temperature: county.temperature}),
    ]
    roles: dict[str, Role] = dict.fromkeys(supplies, "supply")
    roles |= dict.fromkeys(plants, "discharge")
    roles |= {rain: "rain", temperature: "temperature"}
    office = Office(
        name=_("Example County Water Office"), approvers=(_("Officer"), _("Team head"), _("Director"))
    )
    project = Project(name=_("Example county (simulated)"), simulated=True, office=office)
    project = import_files(project, files, roles).project
    capacities = dict(zip(plants, CAPACITIES, strict=True))
    return project.but(
        nodes=tuple(node.but(capacity=capacities.get(node.name)) for node in project.nodes),
        settings=project.settings.but(instream_target=INSTREAM_TARGET),
    )
