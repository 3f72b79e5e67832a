def test_read_prints_series_and_tells_what_it_skipped(wcdesk, tmp_path):
    path = tmp_path / "hours.csv"
    path.write_text('일시,"=a,b"\n2024123123,"1,200.5"\n2024123124,-3\n합계,7\n', encoding="cp949")
    done = wcdesk("read", path)
    assert done.stdout.splitlines() == [
        "series,time,value",
        '"\'=a,b",2024-12-31T23:00,1200.5',
        '"\'=a,b",2025-01-01T00:00,-3',
    ]
    assert done.stderr == "hours.csv › A4: Totals and averages were left out: 합계\n"


def test_ambiguous_dates_need_their_order(wcdesk, tmp_path):
    path = tmp_path / "flows.csv"
    path.write_text("date,a\n01/02/2024,5\n", encoding="ascii")
    refused = wcdesk("read", path, lang="ko")
    assert refused.exit_code == 2 and "날짜 순서" in refused.stderr
    assert wcdesk("read", path, "--date-order", "dmy").stdout.endswith("a,2024-02-01,5\n")
