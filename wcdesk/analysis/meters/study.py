"""The study of all the meters: fills, totals and alerts. Of a large record, only what changed is redone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np

from wcdesk.analysis.meters.alerts import district_alerts
from wcdesk.analysis.meters.bands import BandJob, context, study_band
from wcdesk.analysis.meters.filling import estimate
from wcdesk.analysis.meters.hourly import MAX_SILENCE, MIN_READINGS, HourlyMeter
from wcdesk.analysis.meters.likeness import likeness_of
from wcdesk.analysis.meters.selection import (
    MAX_TESTED_HOURS,
    TESTED_METERS,
    hourly_meters,
    is_large,
    largest_meters,
)
from wcdesk.analysis.meters.totals import GroupSums
from wcdesk.analysis.stats import neural
from wcdesk.analysis.work import Work
from wcdesk.model.language import N_, _
from wcdesk.model.problem import problem, refusal
from wcdesk.model.project import ProjectFile
from wcdesk.model.staleness import digest_of
from wcdesk.model.studies.meter_results import (
    METHODS,
    Alert,
    Days,
    Fills,
    GapSummary,
    GroupVolumes,
    Likeness,
    MeterResult,
    current_result,
    result_inputs,
)
from wcdesk.model.studies.meters import (
    BAND_METERS,
    DAY_HOURS,
    NETWORKS,
    WATER_UNIT,
    WEEK_HOURS,
    Meter,
    MeterStudy,
    day_of,
)
from wcdesk.model.value import fingerprint

MAX_LISTED = 250
TOO_FEW = N_("{meter} was left unfilled: it has {count} hourly readings, which is too few.")
REVERSES = N_("{meter} often reads below zero. Estimates never do, so its fills may be too high.")
NO_NETWORK = N_("{meter} has too few whole days to train a network, so the weekly profile was used.")


def renewed(file: ProjectFile, work: Work) -> dict[str, Any]:
    """The field of `Results`, if there are meters and it is not current."""
    study, previous = file.project.meters, file.results.meters
    if not study.names or current_result(study, previous):
        return {}
    return {"meters": study_meters(study, work, previous)}


def study_meters(study: MeterStudy, work: Work, previous: MeterResult | None = None) -> MeterResult:
    if study.method in NETWORKS:
        neural.require()
    if not is_large(study):
        previous = None
    jobs = [_job(study, index, previous) for index in range(study.band_count)]
    estimates, likeness, problems, tested = [], dict[str, Likeness](), [], {}
    for meters in _batches(study, context(study.hours, max(job.since for job in jobs)), work):
        likeness |= likeness_of(study, list(meters.values()))
        found = estimate(study, list(meters.values()), work) if study.method != "usual" else []
        for (row, hourly), own in zip(meters.items(), found, strict=False):
            hours = np.flatnonzero(hourly.gaps) + hourly.hours.start
            estimates.append(Fills.by(own.method, row, hours, own.usage, own.errors))
            tested[hourly.meter.name] = own.tested
            if study.method in NETWORKS and own.method != study.method:
                problems.append(problem("meter-no-network", NO_NETWORK, meter=hourly.meter.name))
    result = result_with(study, Fills.joined(estimates), work, jobs)
    tested = dict(list(tested.items())[:MAX_LISTED])
    return result.but(tested=tested, likeness=likeness, problems=[*problems, *result.problems])


def result_with(study: MeterStudy, estimates: Fills, work: Work, jobs: Sequence[BandJob] = ()) -> MeterResult:
    """The estimates' rows count through all bands. Gaps that have none get the usual week."""
    jobs = jobs or [_job(study, index, None) for index in range(study.band_count)]
    bands, rows = np.divmod(estimates.rows, BAND_METERS)
    estimates = estimates._replace(rows=rows)
    jobs = [replace(job, estimates=estimates.where(bands == index)) for index, job in enumerate(jobs)]
    outcomes = work.map(_("Filling gaps and looking for leaks"), study_band, jobs)

    sums, gaps, alerts = GroupSums(study), list[GapSummary](), list[Alert]()
    problems = []
    filled_hours = filled_meters = 0
    for job, outcome in zip(jobs, outcomes, strict=True):
        work.progress(_("Adding up"))
        days, fills = outcome.result.days, outcome.result.fills
        sums.add(job.band.meters, days, fills)
        shortest = gaps[-1].hours if len(gaps) == MAX_LISTED else 0
        gaps += _gap_summaries(job.band.meters, days, fills, shortest)
        gaps = sorted(gaps, key=lambda gap: -gap.hours)[:MAX_LISTED]
        filled_hours += len(fills.rows)
        filled_meters += len(np.unique(fills.rows))
        alerts += outcome.alerts
        problems += [
            problem("meter-too-little", TOO_FEW, meter=m, count=n) for m, n in outcome.unfilled.items()
        ]
        problems += [problem("meter-reverses", REVERSES, meter=name) for name in outcome.reversing]
    totals = sums.totals()
    if sum(len(outcome.unfilled) for outcome in outcomes) == len(study.names):
        message = N_("No meter has the {needed} hourly readings that are needed. Load a longer record.")
        raise refusal("meters-too-little", message, needed=MIN_READINGS)
    first_day, last_day = day_of(study.first_hour), day_of(study.last_hour)
    return MeterResult(
        inputs=result_inputs(study),
        names=study.names,
        first_day=first_day,
        last_day=last_day,
        last_hour=study.last_hour,
        bands=[outcome.result for outcome in outcomes],
        alerts=[*alerts, *_district_alerts(study, totals, alerts, first_day)],
        totals=totals,
        filled_hours=filled_hours,
        filled_meters=filled_meters,
        gaps=gaps,
        problems=problems,
    )


def _job(study: MeterStudy, index: int, previous: MeterResult | None) -> BandJob:
    band, hours, parts = study.band(index), study.hours, defaultdict[int, list[Any]](list)
    inputs = digest_of(
        study.method_key, study.first_hour, repr([(m, study.peers_of(m.name)) for m in band.meters])
    )
    for tile in band.tiles:
        parts[tile.week] += [tile.layer, tile.cells.digest]
    if temperature := study.weather.get("temperature"):
        for week, own in parts.items():
            own.append(temperature.during(range(week * WEEK_HOURS, (week + 1) * WEEK_HOURS)))
    weeks = {week: fingerprint(own) for week, own in parts.items()}
    job = BandJob(band, hours, inputs, weeks, None, hours.start, Fills.joined([]))
    if not previous or index >= len(previous.bands) or (old := previous.bands[index]).inputs != inputs:
        return job
    changed = [week * WEEK_HOURS for week in weeks | old.weeks if weeks.get(week) != old.weeks.get(week)]
    # New readings also tell what the last days before them were: a frozen register, or a silent meter.
    since = min(*changed, previous.last_hour, study.last_hour) // DAY_HOURS * DAY_HOURS - MAX_SILENCE
    return replace(job, previous=old, since=since) if since > hours.start else job


def _batches(study: MeterStudy, hours: range, work: Work) -> Iterator[dict[int, HourlyMeter]]:
    """A method that was asked for by name is used on every meter."""
    if study.method in ("auto", "usual"):
        yield from filter(None, [largest_meters(study, hours, work)])
    else:
        rows, size = np.arange(len(study.names)), max(MAX_TESTED_HOURS // len(hours), TESTED_METERS)
        batches = (hourly_meters(study, rows[first : first + size], hours, work) for first in rows[::size])
        yield from filter(None, batches)


def _gap_summaries(meters: Sequence[Meter], days: Days, fills: Fills, over: int) -> Iterator[GapSummary]:
    for row in np.flatnonzero(np.bincount(fills.rows) > over).tolist():
        own, meter = fills.of(row), meters[row]
        yield GapSummary(
            meter=meter.name,
            hours=len(own.hours),
            longest=np.bincount(own.gaps).max(),
            method=METHODS[own.methods[-1]],
            error=own.errors.mean(),
            mean=np.nansum(days.volume[row]) / days.hours[row].sum() / meter.scale,
            matched=own.matched.sum(),
        )


def _district_alerts(
    study: MeterStudy, totals: list[GroupVolumes], alerts: list[Alert], first: date
) -> list[Alert]:
    members = defaultdict(list)
    for alert in alerts:
        members[study.groups.get(alert.series)].append(alert)
    districts = [t for t in totals if t.level == "group" and t.name and t.meters > 1 and t.unit == WATER_UNIT]
    return [
        alert
        for total in districts
        for alert in district_alerts(total.name, total.flows.array, first, members[total.name])
    ]
