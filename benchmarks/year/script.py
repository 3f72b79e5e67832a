"""What happens in which week. Week 1 is the first Monday on which files come; week 0 is the history."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

Kind = Literal[
    "late",  # Nothing is sent.
    "resent",  # Last week's file comes again, under this week's name.
    "copied",  # The file holds the values of the plant before it in the list.
    "thousands",  # In thousands, though the heading is as ever.
    "misdated",  # Every date is a month late.
    "typo",  # Thursday has a digit too many, until a correction comes.
    "provisional",  # The week is 6% low, until a correction comes.
    "step",  # The flow really is 45% higher from Wednesday on.
    "shutdown",  # The flow really is zero.
]
DAY, WEEK = pd.Timedelta(days=1), pd.Timedelta(days=7)


@dataclass(frozen=True)
class Event:
    """It concerns the days that are reported in these weeks."""

    kind: Kind
    plant: int
    week: int
    weeks: int = 1

    def lasts_in(self, week: int) -> bool:
        return self.week <= week < self.week + self.weeks


@dataclass(frozen=True)
class Script:
    start: pd.Timestamp
    weeks: int
    towns: int
    """Plants that send their own files. The villages follow them in the list, and the last one is new."""
    villages: int
    meters: int
    customers: int
    events: tuple[Event, ...]
    new_plant: tuple[int, int]
    """The weeks of its first flow and of its first report."""
    typhoon: int
    gauge_typo: int
    """The gauge reports a downpour on a dry Saturday, and corrects it a week later."""
    leak: int
    meter_clock: int
    """The meter export is dated a year ahead, and comes again a week later."""
    bills_in_litres: int
    exceedances: tuple[int, ...]
    handover: int
    window: tuple[int, ...]
    history_days: int = 420

    def monday(self, week: int) -> pd.Timestamp:
        return self.start + week * WEEK

    def reported_in(self, week: int) -> pd.DatetimeIndex:
        return pd.date_range(end=self.monday(week) - DAY, periods=7)

    def events_of(self, plant: int, *kinds: Kind) -> list[Event]:
        return [event for event in self.events if event.plant == plant and event.kind in kinds]


YEAR = Script(
    start=pd.Timestamp("2025-12-29"),
    weeks=53,
    towns=10,
    villages=25,
    meters=8,
    customers=400,
    events=(
        Event("late", 1, 2),
        Event("typo", 0, 3, weeks=2),
        Event("thousands", 3, 5),
        Event("provisional", 2, 6, weeks=3),
        Event("late", 4, 8, weeks=4),
        Event("copied", 2, 11),
        Event("typo", 14, 13, weeks=3),
        Event("step", 5, 15),
        Event("misdated", 1, 18),
        Event("resent", 3, 20),
        Event("shutdown", 6, 21, weeks=3),
        Event("copied", 7, 24),
        Event("late", 12, 27, weeks=2),
        Event("thousands", 6, 29),
        Event("typo", 8, 31),
        Event("late", 0, 35),
        Event("provisional", 5, 37, weeks=6),
        Event("shutdown", 17, 40, weeks=2),
        Event("step", 20, 43),
        Event("misdated", 8, 45),
        Event("typo", 3, 47, weeks=4),
        Event("late", 9, 50),
        Event("provisional", 11, 51),
    ),
    new_plant=(16, 18),
    typhoon=35,
    gauge_typo=44,
    leak=12,
    meter_clock=22,
    bills_in_litres=32,
    exceedances=(7, 26, 36),
    handover=38,
    window=(11, 24, 35, 39, 52),
)
SHORT = Script(
    start=pd.Timestamp("2026-09-07"),
    weeks=5,
    towns=4,
    villages=2,
    meters=3,
    customers=40,
    events=(
        Event("late", 3, 1),
        Event("typo", 0, 1),
        Event("provisional", 4, 1, weeks=2),
        Event("step", 3, 2),
        Event("thousands", 1, 2),
        Event("copied", 2, 2),
        Event("shutdown", 1, 5),
    ),
    new_plant=(-1, 2),
    typhoon=4,
    gauge_typo=1,
    leak=1,
    meter_clock=3,
    bills_in_litres=4,
    exceedances=(2,),
    handover=4,
    window=(5,),
    history_days=372,
)
