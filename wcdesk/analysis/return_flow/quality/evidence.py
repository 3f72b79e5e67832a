"""What outside a plant's own record could explain a high value: rain, and other plants."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wcdesk.analysis.return_flow.quality.rules import usual_level
from wcdesk.analysis.stats.smoothing import earlier, linear_reservoir
from wcdesk.model.runs import forward_filled
from wcdesk.model.settings import RAIN_AFFECTED_DAYS, WET_DAY_MM
from wcdesk.model.value import Bools, Floats

RISE = 1.15
MAX_WITNESS_JUMP = 6
"""A neighbour that jumps further overnight may have slipped a digit itself, and is no witness."""
SOAKED_HALF_LIFE, SOAKED_MM_A_DAY = 7, 2


@dataclass(frozen=True)
class Evidence:
    """By day. Blank rain is no evidence either way."""

    rain: Floats
    rained: Bools
    level: Floats
    """The other plants' flow over their usual level; blank where none reported."""
    jump: Floats
    """Their flow over the day before's, or over the usual level if that is higher."""

    @property
    def neighbours_rose(self) -> Bools:
        return self.level > RISE


def gather_evidence(rain: Floats, neighbours: Sequence[Floats]) -> Evidence:
    fallen = np.nan_to_num(rain)
    recent = np.convolve(fallen, np.ones(RAIN_AFFECTED_DAYS + 1))[: len(rain)]
    # Sewers drain for a week or more after a long wet spell.
    rained = (recent >= WET_DAY_MM) | (linear_reservoir(fallen, SOAKED_HALF_LIFE) >= SOAKED_MM_A_DAY)
    levels, jumps = np.full((2, len(rain), len(neighbours)), np.nan)
    for column, flow in enumerate(neighbours):
        usual = usual_level(flow)
        jump = flow / np.fmax(earlier(forward_filled(flow)), np.where(usual > 0, usual, np.inf))
        credible = (jump > 1 / MAX_WITNESS_JUMP) & (jump < MAX_WITNESS_JUMP)
        levels[credible, column], jumps[credible, column] = (flow / usual)[credible], jump[credible]
    level, jump = (pd.DataFrame(table).T.median().to_numpy(float) for table in (levels, jumps))
    return Evidence(rain, rained, level, jump)
