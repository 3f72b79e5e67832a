from datetime import date

from wcdesk.analysis.bod.log import log_of, sampled_plants
from wcdesk.model.project import ProjectFile
from wcdesk.storage.project.version_2.bod import into_plants


def migrated(units, **settings):
    columns = [
        {"name": name, "unit": unit, "series": {"start": "2024-01-01", "values": [at]}}
        for at, (name, unit) in enumerate(units.items())
    ]
    settings = {
        "target": "",
        "cod": "",
        "flow": "",
        "inputs": None,
        "lab_days": 7,
        "design_bod": 180,
    } | settings
    study = {"measurements": columns, "settings": settings, "estimates": None, "comparison": None}
    document = {"project": {"nodes": [], "bod": study}, "results": {}}
    into_plants(document)
    project = ProjectFile(**document).project
    return [log_of(project, plant) for plant in sampled_plants(project)]


def values(log):
    return {key: series.on(date(2024, 1, 1)) for key, series in log.series.items()}


def test_every_column_becomes_a_quantity_of_one_plant():
    (log,) = migrated({"방류 BOD": "", "BOD(mg/L)": "mg/L", "유입량": "㎥/d", "pH": "", "temp(F)": "F"})
    assert values(log) == {"effluent_bod": 0, "influent_bod": 1, "influent": 2, "pH": 3, "temp(F)": 4}
    assert (log.settings.target, log.settings.lab_days, log.settings.design_bod) == ("influent_bod", 7, 180)


def test_a_log_of_two_plants_becomes_two_plants():
    units = {f"{name} / {heading}": "" for name in ("가온", "나래") for heading in ("BOD", "COD", "pH")}
    first, second = migrated(units, target="나래 / BOD", inputs=["나래 / COD"])
    assert (first.plant.name, second.plant.name) == ("가온", "나래")
    assert values(second) == {"influent_bod": 3, "influent_cod": 4, "pH": 5}
    assert second.inputs == ["influent_cod"] and second.settings.lab_days == 7
