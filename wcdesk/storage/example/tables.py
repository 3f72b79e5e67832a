"""The example's meters, bills, laboratory log and wells. All are made up, and seeded."""

from datetime import date

import numpy as np
import pandas as pd

from wcdesk.model.language import _
from wcdesk.model.value import Floats

CENTRE = 126.95, 35.25
"""Longitude and latitude."""
REVENUE_WATER = 0.82


def meter_export(last: date, meters: int = 8, weeks: int = 8) -> pd.DataFrame:
    """Hourly registers with dropouts. The third meter has leaked for nine days."""
    random = np.random.default_rng(1)
    times = pd.date_range(end=pd.Timestamp(last) + pd.Timedelta(hours=23), periods=168 * weeks, freq="h")
    hours = times.hour.to_numpy()
    daily = 0.25 + np.exp(-(((hours - 8) / 2.5) ** 2)) + 1.1 * np.exp(-(((hours - 19.5) / 3) ** 2))
    tables = []
    for number in range(meters):
        size = random.uniform(8, 40)
        usage = size * daily * random.lognormal(0, 0.07, len(times))
        if number == 2:
            usage[-9 * 24 :] += 0.2 * size
        register = (20_000 + usage.cumsum()).round(2)
        for start in random.integers(200, len(times) - 30, 4):
            register[start : start + random.integers(1, 9)] = np.nan
        name = _("Block {number}", number=number + 1)
        tables.append(
            pd.DataFrame({_("Meter name"): name, _("Read at"): times, _("Register (㎥)"): register})
        )
    return pd.concat(tables).dropna()


def bills(supply: pd.Series, customers: int = 120) -> pd.DataFrame:
    """Of the last three years. Each customer stands for a street, and they buy most of the supply."""
    random = np.random.default_rng(2)
    months = supply.resample("MS").sum()[-37:-1]
    shares = random.lognormal(0, 0.7, (customers, 1)) * random.lognormal(0, 0.08, (customers, len(months)))
    usage = (REVENUE_WATER * months.to_numpy() * shares / shares.sum(axis=0).mean()).round()
    kinds = random.choice([_("Household"), _("Commercial")], customers, p=[0.75, 0.25])
    table = pd.DataFrame(
        {
            _("Customer no."): np.repeat([f"A-{number + 1:04}" for number in range(customers)], len(months)),
            _("Category"): kinds.repeat(len(months)),
            _("Billing month"): np.tile(months.index.strftime("%Y-%m"), customers),
            _("Usage (㎥)"): usage.ravel(),
        }
    )
    return table[random.random(len(table)) > 0.04]


def laboratory_log(plant: str, flow: pd.Series) -> pd.DataFrame:
    """Storms dilute the sewage, and BOD is still five days from being known."""
    random, days = np.random.default_rng(3), len(flow)

    def scatter(size: float) -> Floats:
        return random.lognormal(0, size, days)

    strength = (flow.median() / flow.to_numpy()) ** 0.8 * scatter(0.14)
    bod = (170 * strength * scatter(0.07)).round(1)
    bod[-5:] = np.nan
    columns = {
        _("Plant name"): plant,
        _("Date"): flow.index.date,
        f"{_('Sewage influent')} ({_('㎥/d')})": (1.03 * flow.to_numpy() * scatter(0.01)).round(),
        f"{_('Influent BOD')} (mg/L)": bod,
        f"{_('Influent COD')} (mg/L)": (105 * strength * scatter(0.06)).round(1),
        f"{_('Influent SS')} (mg/L)": (160 * strength**0.7 * scatter(0.12)).round(1),
        f"{_('Influent T-P')} (mg/L)": (4.2 * strength * scatter(0.1)).round(2),
        f"{_('Effluent T-P')} (mg/L)": (0.11 * scatter(0.18)).round(3),
    }
    return pd.DataFrame(columns)


def well_survey(wells: int = 40) -> pd.DataFrame:
    """Nitrate, highest under the farmland in the south-west."""
    random = np.random.default_rng(4)
    east, north = random.uniform(-1, 1, (2, wells))
    nitrate = 3 + 11 * np.exp(-((east + 0.4) ** 2 + (north + 0.3) ** 2) / 0.3) + 1.5 * east
    columns = {
        _("Station name"): [_("Well {number}", number=number + 1) for number in range(wells)],
        _("Longitude"): (CENTRE[0] + 0.12 * east).round(5),
        _("Latitude"): (CENTRE[1] + 0.09 * north).round(5),
        _("Nitrate (mg/L)"): (nitrate * random.lognormal(0, 0.08, wells)).round(1),
    }
    return pd.DataFrame(columns)
