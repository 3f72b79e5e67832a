"""The post: which files reach the weekly folder on each Monday, and so what the project should then hold."""

import os
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.year import forms
from benchmarks.year.county import GAUGE, WORKS, County
from benchmarks.year.script import DAY, WEEK

LAB_DAYS = 5
FALSE_DOWNPOUR_MM = 125
BILLING_DAY = 3
"""Of the next month."""


class Post:
    def __init__(self, county: County) -> None:
        self.county, self.script = county, county.script
        self.daily = cache(self._daily)
        towns, villages = county.plants[: self.script.towns], county.plants[self.script.towns :]
        self.senders: list[tuple[forms.Form, list[str]]] = [
            *((forms.TOWN_FORMS[at % len(forms.TOWN_FORMS)], [town]) for at, town in enumerate(towns)),
            (forms.plants_across, villages[: len(villages) // 3]),
            (forms.long_list, villages[len(villages) // 3 :]),
            (forms.supply_list, list(WORKS)),
            (forms.weather_service, [GAUGE]),
        ]
        self.with_influent = [names[0] for form, names in self.senders if form is forms.monthly_report]

    def _daily(self, week: int) -> pd.DataFrame:
        """The daily values that have been sent by then, with the slips that no sender has corrected yet."""
        county, script = self.county, self.script
        sent = pd.concat([county.flows, county.supplies, county.rain.rename(GAUGE)], axis=1)
        sent = sent[: script.monday(week) - DAY].copy()
        for event in (event for event in script.events if event.lasts_in(week)):
            plant, days = county.plants[event.plant], script.reported_in(event.week)
            if event.kind in ("late", "resent", "copied"):
                sent.loc[days[0] :, plant] = np.nan
            elif event.kind == "typo":
                sent.loc[days[3], plant] *= 10
            elif event.kind == "provisional":
                sent.loc[days, plant] = (sent.loc[days, plant] * 0.94).round()
        if week == script.gauge_typo:
            sent.loc[script.reported_in(week)[5], GAUGE] = FALSE_DOWNPOUR_MM
        if week < script.new_plant[1]:
            sent[county.plants[-1]] = np.nan
        if script.villages > 3:  # One is read on weekdays only.
            sent.loc[sent.index.day_of_week >= 5, county.plants[script.towns]] = np.nan
        for form, names in self.senders:
            if form is forms.running_total:  # The first reading has none before it.
                sent.loc[sent.index[0], names] = np.nan
        return sent

    def meters(self, week: int) -> pd.DataFrame:
        """The hours' use that has been sent under its right dates."""
        end = self.script.monday(week - 1 if week == self.script.meter_clock else week)
        return self.county.meters[self.county.meters.index < end]

    def bills(self, week: int) -> pd.DataFrame:
        """A ledger in the wrong unit counts as not sent."""
        monday = self.script.monday(week - 1 if week == self.script.bills_in_litres else week)
        return self._billed_by(monday)

    def _billed_by(self, day: pd.Timestamp) -> pd.DataFrame:
        bills = self.county.bills
        return bills[bills.index.end_time + (BILLING_DAY - 1) * DAY < day]

    def laboratory(self, week: int) -> pd.DataFrame:
        last = self.script.monday(week) - LAB_DAYS * DAY
        return pd.concat({plant: samples[:last] for plant, samples in self.county.laboratory.items()})

    def deliver(self, week: int, folder: Path) -> None:
        """Files are stamped on Monday morning, a minute apart."""
        with tempfile.TemporaryDirectory() as name:
            self._write(week, outbox := Path(name))
            for minute, file in enumerate(sorted(outbox.iterdir())):
                (folder / file.name).write_bytes(file.read_bytes())
                stamp = (self.script.monday(week) + pd.Timedelta(hours=7, minutes=minute)).timestamp()
                os.utime(folder / file.name, (stamp, stamp))

    def _write(self, week: int, folder: Path) -> None:
        script, tag = self.script, f"{self.script.monday(week):%Y%m%d}"
        for form, names in self.senders:
            if names:
                self._write_daily(week, form, names, folder, tag)

        registers = 300 + self.county.meters.cumsum().shift(freq="h")[: script.monday(week)]
        if week:
            registers = registers[script.monday(week - 2 if week == script.meter_clock + 1 else week - 1) :]
        if week == script.meter_clock:
            registers = registers.set_axis(registers.index + pd.DateOffset(years=1))
        forms.meter_export(registers, folder, tag)

        bills, samples = self._billed_by(script.monday(week)), self.laboratory(week)
        if week:
            bills, samples = (
                bills.drop(self.bills(week - 1).index),
                samples.drop(self.laboratory(week - 1).index),
            )
        if len(bills):
            forms.ledger(bills * 1000 if week == script.bills_in_litres else bills, folder, tag)
        forms.laboratory_log(samples, folder, tag)
        if week == 2:
            forms.duty_roster(script.monday(week), folder)

    def _write_daily(self, week: int, form: forms.Form, names: list[str], folder: Path, tag: str) -> None:
        now = self.daily(week)[names]
        before = (self.daily(week - 1)[names] if week else now[:0]).reindex(now.index)
        new, corrected = (now.notna() & before.isna()).any(axis=1), (now - before).abs().sum(axis=1) > 0
        if form is forms.monthly_report:
            months = now.index.to_period("M")
            days = now[months.isin(months[new | corrected])].dropna()
            form(days.assign(influent=self.county.influent[names[0]][days.index]), folder, tag)
            return
        if form is forms.running_total:
            now = 4_000_000 + now.fillna(0).cumsum()
        if len(days := self._mistaken(week, names[0], now[new] if week else now)):
            form(days, folder, tag)
        if corrected.any():
            form(now[corrected], folder, f"{tag} 수정")

    def _mistaken(self, week: int, plant: str, days: pd.DataFrame) -> pd.DataFrame:
        """What a plant sends in place of these days."""
        county, reported = self.county, self.script.reported_in(week)
        for event in self.script.events:
            if event.week == week and county.plants[event.plant] == plant:
                match event.kind:
                    case "resent":
                        return self.daily(week).loc[reported - WEEK, [plant]]
                    case "copied":
                        return county.flows.loc[reported, county.plants[event.plant - 1]].to_frame(plant)
                    case "thousands":
                        return days / 1000
                    case "misdated":
                        return days.set_axis(days.index + pd.DateOffset(months=1))
        return days
