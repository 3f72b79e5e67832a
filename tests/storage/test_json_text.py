import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.storage.samples import START, Sampler
from wcdesk.model.studies.forecast import Backtest
from wcdesk.storage.project.json_text import parsed, pieces


@given(st.integers())
def test_the_pieces_make_what_pydantic_would_write(seed):
    project = Sampler(seed, sparse=True).file().project
    assert b"".join(pieces(project)).decode() == project.model_dump_json()


@pytest.mark.parametrize("shape", [(50_001,), (5_000, 12), (2, 30_000), (3, 100, 100), (0,), (3, 0)])
def test_long_arrays_go_in_slices_and_come_back_whole(shape):
    numbers = np.random.default_rng(0).normal(size=shape)
    value = Backtest(first_origin=START, forecast=np.where(numbers < 0, np.nan, numbers))
    document = b"".join(pieces(value))
    assert max(piece.count(b",") for piece in pieces(value)) <= 30_000
    assert json.loads(document) == value.model_dump(mode="json")
    assert Backtest.model_validate(parsed(document)) == value
