"""Everything that is measured: its unit, valid range, how it adds up over time and what a blank means."""

from dataclasses import dataclass
from math import inf
from typing import Literal

import numpy as np

from wcdesk.model.language import N_
from wcdesk.model.value import Floats

FLOW_UNIT = N_("㎥/d")


@dataclass(frozen=True)
class Quantity:
    name: str
    unit: str
    """Of a day's value."""
    low: float = 0
    high: float = inf
    over_time: Literal["sum", "mean"] = "mean"
    blank: Literal["missing", "zero"] = "missing"
    """With "zero", a daily or hourly file that writes no zeros leaves them blank."""

    @property
    def is_flow(self) -> bool:
        return self.unit == FLOW_UNIT

    def valid(self, values: Floats) -> Floats:
        """With impossible readings, such as the code -99, blanked."""
        return np.where((self.low <= values) & (values <= self.high), values, np.nan)


QUANTITIES = {
    "discharge": Quantity(N_("Discharge"), FLOW_UNIT, over_time="sum"),
    "influent": Quantity(N_("Sewage influent"), FLOW_UNIT, over_time="sum"),
    "supply": Quantity(N_("Supply"), FLOW_UNIT, over_time="sum"),
    "rain": Quantity(N_("Rainfall"), "mm", high=2000, over_time="sum", blank="zero"),
    "temperature": Quantity(N_("Air temperature"), "℃", low=-60, high=60),
    "influent_bod": Quantity(N_("Influent BOD"), "mg/L"),
    "influent_cod": Quantity(N_("Influent COD"), "mg/L"),
    "influent_toc": Quantity(N_("Influent TOC"), "mg/L"),
    "influent_ss": Quantity(N_("Influent SS"), "mg/L"),
    "influent_tn": Quantity(N_("Influent T-N"), "mg/L"),
    "influent_tp": Quantity(N_("Influent T-P"), "mg/L"),
    "effluent_bod": Quantity(N_("Effluent BOD"), "mg/L"),
    "effluent_cod": Quantity(N_("Effluent COD"), "mg/L"),
    "effluent_toc": Quantity(N_("Effluent TOC"), "mg/L"),
    "effluent_ss": Quantity(N_("Effluent SS"), "mg/L"),
    "effluent_tn": Quantity(N_("Effluent T-N"), "mg/L"),
    "effluent_tp": Quantity(N_("Effluent T-P"), "mg/L"),
    "metered": Quantity(N_("Metered volume"), "㎥", over_time="sum"),
    "billed": Quantity(N_("Billed volume"), "㎥", over_time="sum"),
}


def quantity(key: str, unit: str = "") -> Quantity:
    """Whatever is not in the table goes by its name, in the unit that its file gave."""
    return QUANTITIES.get(key) or Quantity(key, unit, low=-inf)
