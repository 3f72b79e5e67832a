import numpy as np
import pandas as pd
import pytest

from wcdesk.model.project import Project
from wcdesk.storage.importing.records.merge import import_files


@pytest.mark.parametrize(("week", "dry"), [([None] * 5 + [4, 12], 50), ([None] * 4 + [0, 4, 12], 10)])
def test_blanks_are_dry_days_only_where_no_zero_is_ever_written(tmp_path, week, dry):
    pd.DataFrame({"rain": week * 10}, pd.date_range("2024-01-01", periods=70)).to_csv(
        tmp_path / "a.csv", index_label="date"
    )
    values = import_files(Project(), [tmp_path / "a.csv"], {"rain": "rain"}).project.nodes[0].raw.values
    assert ((values == 0).sum(), np.nansum(values)) == (dry, 160)
