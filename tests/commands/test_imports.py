import io

import pandas as pd

from tests.storage.importing.county import county, shown, values_of, write
from wcdesk.storage.project.project_file import load


def test_files_are_added_decided_and_withdrawn(wcdesk, tmp_path):
    table = county(60)[["동부", "남부"]]
    headed, project = table.add_suffix(" 방류량"), tmp_path / "군.json"
    assert wcdesk("imports", project, write(tmp_path / "자료.csv", headed[:-7])).exit_code == 0
    swapped = headed[-7:].set_axis(headed.columns[::-1], axis=1)
    result = wcdesk("imports", project, write(tmp_path / "주간.csv", swapped))
    assert "Held, import 2 (주간.csv) › 남부 › 2024-09-30 ~ 2024-10-06: The columns" in result.stderr
    assert shown(load(project).project) == values_of(table[:-7])

    assert wcdesk("imports", project, "--lasting", 2).exit_code == 2
    assert not wcdesk("imports", project, "--remedy", 2).stderr
    assert shown(load(project).project) == values_of(table)

    history = pd.read_csv(io.StringIO(wcdesk("imports", project, "--withdraw", 1).stdout))
    assert history["New values"].tolist() == [14, 106] and history.Withdrawn.notna().tolist() == [False, True]
    assert shown(load(project).project) == values_of(table[-7:])
    assert "withdrawn already" in wcdesk("imports", project, "--withdraw", 1).stderr
