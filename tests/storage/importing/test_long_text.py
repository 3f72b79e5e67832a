from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from wcdesk.storage.importing.files import text


@given(st.lists(st.sampled_from(["가", "1.5", "NA", " ", ",", ",", "\n", "\r\n"]), max_size=30))
def test_a_long_text_is_cut_into_the_same_cells_as_a_short_one(parts):
    written = "title\na,b\n1,2\n" + "".join(parts)
    short = text.delimited_grid(written, "")
    with patch.object(text, "LONG_TEXT", 0):
        long = text.delimited_grid(written, "")
    assert (long.cells.tolist(), long.widths.tolist()) == (short.cells.tolist(), short.widths.tolist())
