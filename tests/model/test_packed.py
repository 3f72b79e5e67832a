import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from wcdesk.model.packed import Packed

SHAPES = array_shapes(max_dims=2, min_side=0)
READINGS = st.just(np.nan) | st.integers(-(10**9), 10**9).map(lambda whole: whole / 1000)


@given(
    arrays(float, SHAPES)
    | arrays(float, SHAPES, elements=READINGS)
    | arrays(bool, SHAPES)
    | arrays(int, SHAPES, elements=st.integers(-(2**50), 2**50))
)
def test_any_array_comes_back_exactly(array):
    back = Packed.model_validate_json(Packed.of(array).model_dump_json()).array
    assert back.dtype == array.dtype and np.array_equal(back, array, equal_nan=True)


def test_household_registers_take_under_a_character_each():
    registers = (1234 + 0.01 * np.random.default_rng(0).poisson(2, (50, 168)).cumsum(axis=1)).round(2)
    assert len(Packed.of(registers).text) < registers.size


def test_damage_is_found_on_opening():
    packed = Packed.of(np.arange(100))
    with pytest.raises(ValueError, match="checksum"):
        packed.but(text=packed.text[:-4])
