import pytest

from wcdesk.storage.importing.layout.reading import read_file


@pytest.fixture
def series_in(tmp_path):
    """The series of a text file with these lines."""

    def series_in(*lines, name="자료.csv"):
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        return read_file(tmp_path / name).series

    return series_in
