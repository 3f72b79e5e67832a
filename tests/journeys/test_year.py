"""The short form of the simulated year, and that each of its checks can fail."""

import re
import shutil
from dataclasses import replace

import pandas as pd

from benchmarks.year.county import County
from benchmarks.year.post import Post
from benchmarks.year.run import faults_of, live, month_faults_of
from benchmarks.year.scores import scores
from benchmarks.year.script import SHORT

MISPRINTS = [
    ("coverage", 1, "Data not sent", "Data sent"),
    ("sums", 1, r"average \d", "average 9"),
    ("sums", 5, r"Total \d+,\d+ \d", "Total 1 9"),
    ("changes", 2, r"(last year: \w+ )", r"\g<1>1"),
    ("capacity", 4, r"\d d \(peak", "7 d (peak"),
    ("typos", 1, "is doubtful", "is fine"),
    ("last_error", 4, "off by ", "off by 1"),
    ("forecasts", 3, "(?i)may exceed", "stay within"),
    ("gauge", 1, "125", "12"),
    ("leaks", 2, "W-1001", "W-1002"),
    ("effluent", 2, r"0\.74", "0.47"),
]


def failed(faults):
    return {fault.split(":")[0] for fault in faults}


def test_five_crowded_weeks_have_no_wrong_number_and_a_planted_one_is_found(tmp_path):
    post = Post(County(SHORT, seed=1))
    diaries, weeks = zip(*live(post, tmp_path), strict=True)
    diary = diaries[-1]
    assert not diary.faults, "\n".join(diary.faults)
    assert sorted(diary.answers) == ["discard", "remedy"] and weeks[5].screen and weeks[5].reprinted
    plants = scores(post.county, diary.issued).loc["Plants"]
    assert 70 < plants["in 80% range"] < 92 and plants["mean error"] < 12

    def found_in(week, **changes):
        return failed(faults_of(post, weeks[week].file.issued[:-1], replace(weeks[week], **changes)))

    for check, week, right, wrong in MISPRINTS:
        assert check in found_in(week, report=re.sub(right, wrong, weeks[week].report))
    assert found_in(3, file=weeks[3].file.but(project=weeks[2].file.project)) >= {"records"}
    first, second = list(weeks[5].reprinted)[:2]
    assert found_in(5, reprinted={first: second}) == {"old_issues"}
    assert "forecasts" in found_in(4, file=weeks[4].file.but(issued=weeks[3].file.issued))

    for check, file, column in [
        ("volumes", "summary/volumes.csv", "volume"),
        ("meter_use", "fill/daily.csv", "volume"),
        ("billed", "monthly/totals.csv", "total"),
    ]:
        out = shutil.copytree(tmp_path / "printed" / "04", tmp_path / check)
        table = pd.read_csv(out / file)
        table.assign(**{column: 1.01 * table[column]}).to_csv(out / file)
        assert failed(month_faults_of(post, 4, out)) == {check}
