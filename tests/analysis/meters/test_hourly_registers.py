import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wcdesk.analysis.meters import hourly_registers
from wcdesk.analysis.resampling import resample

HOURS = np.arange(200)


def registers(random):
    """Households and districts at their own minutes, most of them with one fault or oddity."""
    rhythm = 1 + 0.9 * np.sin(HOURS * np.pi / 12)
    readings = (random.poisson(rhythm * random.choice([0.3, 3, 300], (16, 1))) * 0.1).cumsum(axis=1) + 900
    late = random.integers(-450, 3100, (16, 1)) + random.integers(random.choice([1, 60]), size=readings.shape)
    at, length = random.integers(150), random.choice([1, 3, 30, 45])
    readings[0:4, at : at + length] = readings[0:4, [at]]
    readings[4, at] = 0
    readings[5:7, at:] += random.choice([5, 50, 5000])
    readings[7] %= 1000
    readings[8, at::2] = readings[9, HOURS % 6 > 0] = readings[10, :at] = readings[11] = np.nan
    readings[12, at:] -= readings[12, at:].clip(max=readings[12, at + length]) - readings[12, at]
    late[13, at:] += 1200
    return np.where(random.random(readings.shape) < 0.03, np.nan, readings), late.astype(float)


@given(st.integers(0, 10_000))
def test_many_registers_at_once_read_as_the_resampler_reads_each(seed):
    readings, late = registers(np.random.default_rng(seed))
    usage = hourly_registers.register_levels(readings, late, np.zeros(late.shape, bool), 480_000)[0].usage
    for own, seconds, found in zip(readings, late.astype(int), usage, strict=True):
        read, right = ~np.isnan(own), np.full(len(HOURS) + 2, np.nan)
        if read.any():
            one = resample(
                ((480_000 + HOURS) * 3600 + seconds)[read].astype("M8[s]"), own[read], "counter", "hour"
            )
            right[one.periods.astype(int) - 479_999] = one.values
        assert np.allclose(found, right[1:-2], equal_nan=True)


def test_sound_registers_do_not_go_through_the_resampler_one_by_one(monkeypatch):
    monkeypatch.setattr(hourly_registers, "resample", None)
    usage = np.random.default_rng(0).poisson([[0.5], [500]], (2, 200)) * 0.1
    usage[0, 50:130] = 0
    late = np.zeros(usage.shape)
    levels = hourly_registers.register_levels(usage.cumsum(axis=1), late, late > 0, 0)[0]
    assert levels.usage == pytest.approx(usage[:, 1:])
