import numpy as np
import pytest

from tests.storage.importing.books import BOOKS
from tests.storage.importing.savings import SAVINGS
from wcdesk.storage.importing.layout.reading import read_file
from wcdesk.storage.importing.layout.skips import ROUTINE


@pytest.mark.parametrize("layout", BOOKS)
def test_every_saving_of_every_layout_gives_the_same_series(layout, tmp_path):
    book, truth = BOOKS[layout]()
    expected = {
        name: {np.datetime64(t, "s").item(): v for t, v in own.items()} for name, own in truth.items()
    }
    for saving, save in SAVINGS.items():
        (folder := tmp_path / saving).mkdir()
        reading = read_file(save(book, folder))
        found = {
            series.name: {t: v for t, v in zip(series.times.tolist(), series.values, strict=True) if v == v}
            for series in reading.series
        }
        assert list(found) == list(expected), saving
        assert found == expected, saving
        assert [str(skip) for skip in reading.skipped if skip.code not in ROUTINE] == [], saving
