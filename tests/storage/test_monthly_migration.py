import numpy as np

from wcdesk.model.results import Results
from wcdesk.model.studies.monthly import MonthlyStudy
from wcdesk.storage.project.version_2.monthly import into_matrices


def test_a_released_study_keeps_its_records_settings_and_result():
    """In thousands of ㎥ a day. The second site has 2023 only, and its February was estimated."""
    keys, values = [2022, 2023, 12_023], np.full((3, 12), 2.0)
    records = {"names": ["가람", "나래"], "groups": ["", "b"], "sizes": [None, 5], "problems": []}
    records["sheet"] = {"keys": keys, "values": np.where(np.arange(36).reshape(3, 12) == 25, np.nan, values)}
    result = {"sheet": {"keys": keys, "values": values}, "ranges": [[25, 1, 3]], "doubts": [[12, 4]]}
    result |= {"totals": [[730, 730, 730], [730, 730, 730], [730, 702, 758]], "problems": []}
    old = {"records": records, "source": "a.csv", "method": "normal", "outlook": True, "plants": ["나래"]}
    old |= {"daily_means": True, "volume": 1000, "result": result}
    document = {"project": {"monthly": old}, "results": {}}
    into_matrices(document)

    study, result = (
        MonthlyStudy(**document["project"]["monthly"]),
        Results(**document["results"]).monthly["sites"],
    )
    assert (study.method, study.outlook, study.plants, study.sites.first_year) == (
        "normal",
        True,
        ("나래",),
        2022,
    )
    np.testing.assert_array_equal(
        study.sites.volumes.array[:, 11:14], [[62e3, 62e3, 56e3], [np.nan, 62e3, np.nan]]
    )
    assert study.sites.spans.astype("datetime64[M]").astype(str)[1].tolist() == ["2023-01", "2023-12"]
    assert np.argwhere(result.estimated).tolist() == [[1, 13]]
    assert (result.lower[1, 13], result.volumes[1, 13], result.upper[1, 13]) == (28e3, 56e3, 84e3)
    assert result.years[:, 1, 1].tolist() == [730e3, 702e3, 758e3]
    assert result.outliers.tolist() == [[0, 12, 124e3]]
