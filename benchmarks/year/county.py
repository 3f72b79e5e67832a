"""The truth: what really flowed, fell, leaked and was billed. It shares no code with the product."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from benchmarks.year.script import DAY, Script

NAMES = (
    "가온 나래 다솜 라온 마루 바롬 새롬 아람 자운 찬솔 갈전 금곡 노루목 대치 도원 두들 매화 모래내 미탄 방림 "
    "백운 버들 봉산 사천 삼거 상촌 송정 신기 안심 연당 오미 용소 율곡 장평 한재"
)
TOWN_FLOWS = 21_000, 9_000, 5_200, 3_100, 2_300, 1_700, 1_150, 1_100, 800, 620
"""In m3/d. The seventh and eighth are alike, so that one's file can pass for the other's."""
WORKS = "푸른정수장", "맑은정수장"
GAUGE = "가람"
STEP = 1.45
TYPHOON_MM = 150, 110
LEAK_M3_H = 0.06
TP_LIMIT = 0.5
LAB_PLANTS = 2
METER_HISTORY_WEEKS = 5


class County:
    def __init__(self, script: Script, seed: int) -> None:
        self.script, self._random = script, np.random.default_rng(seed)
        self.days = pd.date_range(script.start - script.history_days * DAY, script.monday(script.weeks + 1))
        self.plants = NAMES.split()[: script.towns + script.villages]
        self.rain = self._rain()
        villages = self._random.uniform(40, 330, script.villages).round()
        sizes = pd.Series([*TOWN_FLOWS[: script.towns], *villages], self.plants)
        self.capacities = (sizes * self._random.uniform(1.35, 1.9, len(sizes))).round(-1)
        self._dry = sizes * self._usual(self.plants)
        self._leakiness = sizes * self._random.uniform(0.002, 0.007, len(sizes))
        self._running = self._operation()
        self.flows = self.flows_with(self.rain)
        self.influent = (self.flows * 1.04).round()
        self.supplies = (sizes.sum() * 0.6 * self._usual(WORKS)).round()
        self.meters = self._meters()
        self.bills = self._bills()
        self.laboratory = {plant: self._laboratory(plant) for plant in self.plants[:LAB_PLANTS]}

    def flows_with(self, rain: pd.Series) -> pd.DataFrame:
        """Rain drains to each plant through a quick and a slow reservoir."""
        runoff = lfilter([0.8], [1, -0.45], rain) + lfilter([0.06], [1, -0.93], rain)
        return ((self._dry + np.outer(runoff, self._leakiness)) * self._running).round()

    def _rain(self) -> pd.Series:
        script, random = self.script, self._random
        monsoon = np.exp(-(((self.days.day_of_year - 205) / 40) ** 2))
        wet = random.random(len(self.days)) < 0.17 + 0.25 * monsoon
        rain = pd.Series(wet * random.exponential(7 + 16 * monsoon), self.days).round(1)
        rain[script.reported_in(script.typhoon)] = [0, 0, *TYPHOON_MM, 0, 0, 0]
        rain[script.reported_in(script.gauge_typo)] = 0
        return rain

    def _usual(self, names) -> pd.DataFrame:
        """Around 1, with a week, a season, a slow wander and the day's own noise."""
        shape = len(self.days), len(names)
        week = np.outer(self.days.day_of_week >= 5, self._random.uniform(-0.07, 0.03, len(names)))
        season = 0.05 * np.cos(2 * np.pi * (self.days.day_of_year.to_numpy()[:, None] - 215) / 365)
        wander = lfilter([1], [1, -0.9], self._random.normal(0, 0.008, shape), axis=0)
        noise = self._random.normal(0, 0.02, shape)
        return pd.DataFrame(np.exp(week + season + wander + noise), self.days, list(names))

    def _operation(self) -> pd.DataFrame:
        script, running = self.script, pd.DataFrame(1.0, self.days, self.plants)
        for event in script.events:
            plant, first = self.plants[event.plant], script.reported_in(event.week)[2]
            if event.kind == "step":
                running.loc[first:, plant] *= STEP
            elif event.kind == "shutdown":
                running.loc[first : first + (7 * event.weeks - 1) * DAY, plant] = 0
        running.loc[: script.reported_in(script.new_plant[0])[0] - DAY, self.plants[-1]] = np.nan
        return running

    def _meters(self) -> pd.DataFrame:
        """Households' use in the hour that starts at each stamp. The first one springs a leak."""
        script = self.script
        hours = pd.date_range(script.monday(-METER_HISTORY_WEEKS), self.days[-1], freq="h")
        awake = np.where(hours.hour >= 6, 0.7, 0.08)[:, None]
        shape = len(hours), script.meters
        use = (self._random.random(shape) < awake) * self._random.exponential(0.05, shape)
        meters = pd.DataFrame(use, hours, [f"W-{1001 + at}" for at in range(script.meters)])
        self.leak_days = pd.date_range(script.reported_in(script.leak)[1], periods=21)
        meters.loc[hours.normalize().isin(self.leak_days), meters.columns[0]] += LEAK_M3_H
        return meters.round(3)

    def _bills(self) -> pd.DataFrame:
        """By month and customer."""
        months = pd.period_range(self.days[0], self.days[-1], freq="M")[1:]
        sizes = self._random.lognormal(3, 0.8, self.script.customers)
        season = 1 + 0.1 * np.cos(2 * np.pi * (months.month.to_numpy() - 8) / 12)
        use = np.outer(season, sizes) * self._random.lognormal(0, 0.1, (len(months), len(sizes)))
        return pd.DataFrame(np.ceil(use), months, [f"C{20001 + at}" for at in range(len(sizes))])

    def _laboratory(self, plant: str) -> pd.DataFrame:
        """Weekdays' samples. The first plant's phosphorus passes its limit on some Tuesdays."""
        days, random = self.days[self.days.day_of_week < 5], self._random
        strength = 160 * self._dry[plant].mean() / self.flows[plant][days].clip(lower=self._dry[plant])
        bod = strength * random.lognormal(0, 0.15, len(days))
        samples = pd.DataFrame(
            {
                "influent_bod": bod.round(1),
                "influent_cod": (0.6 * bod * random.lognormal(0, 0.06, len(days))).round(1),
                "effluent_tp": random.uniform(0.08, 0.3, len(days)).round(3),
            }
        )
        if plant == self.plants[0]:
            samples.loc[[self.script.reported_in(w)[1] for w in self.script.exceedances], "effluent_tp"] = (
                0.74
            )
        return samples[self.flows[plant][days] > 0]
