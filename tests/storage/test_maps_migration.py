import json
from datetime import date

import numpy as np

from wcdesk.analysis.maps.readings import mappable, readings_of
from wcdesk.model.project import ProjectFile
from wcdesk.reports.maps.document import appendix, blocks
from wcdesk.storage.project.version_2.maps import stations_become_places


def test_a_format_1_study_keeps_its_readings_and_its_map():
    stations = {"x": [0, 900, 0, 900, 500], "y": [0, 0, 900, 900, 400], "elevation": [None, 5, 6, 7, 8]}
    placed = {"names": list("ABCDA"), "stations": stations, "system": "EPSG:5186", "in_degrees": False}
    wet = placed | {
        "quantity": "R24",
        "days": ["2024-07-01", "2024-07-03"],
        "values": [[1, None, 3, 4, 5], [9, 8, 7, 6, 5]],
    }
    zinc = placed | {"quantity": "zinc", "days": [], "values": [[10, 20, None, 40, 50]]}
    variogram = {"shape": "spherical", "nugget": 0, "sill": 1, "range": 500}
    validation = {
        "method": "osk",
        "day": "2024-07-03",
        "errors": [1] * 5,
        "variogram": variogram,
        "tuning": {},
    }
    picture = {
        "fingerprint": "",
        "x": [0, 900],
        "y": [0, 900],
        "estimate": [[9, 8], [7, None]],
        "sd": [[1, 1], [1, None]],
    }
    sample = {"lag": [0], "distance": [900], "gamma": [1], "pairs": [4]}
    study = {
        "quantities": [wet, zinc],
        "from_gauges": False,
        "settings": {"quantity": "R24", "rain": True, "shape": "gaussian"},
        "contest": {"fingerprint": "", "validations": [validation], "winner": "osk"},
        "picture": picture | {"validation": validation, "sample": sample, "problems": []},
    }
    document = json.loads(json.dumps({"project": {"nodes": [], "maps": study}, "results": {}}))
    stations_become_places(document)
    file = ProjectFile(**document)
    assert mappable(file.project) == ["rain", "zinc"] and file.project.maps.settings.shape == "gaussian"
    rain, zinc = (readings_of(file.project, key)[0] for key in ("rain", "zinc"))
    assert rain.days == (date(2024, 7, 1), date(2024, 7, 3)) and rain.names == ("A", "B", "C", "D", "A (5)")
    assert np.array_equal(rain.values, np.array(wet["values"], float), equal_nan=True)
    assert list(zinc.values[0]) == [10, 20, 40, 50] and list(zinc.stations.x) == [0, 900, 900, 500]
    assert "7.00 to 9.00" in blocks(file.results.map, file.results.map_methods)[0].text
    assert ["out of date" in block.text for block in appendix(file)] == [True]
