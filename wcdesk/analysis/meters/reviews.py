"""The one list of alerts, with the state that a person has given each."""

from collections import defaultdict
from collections.abc import Sequence

from wcdesk.model.studies.meter_results import Alert
from wcdesk.model.studies.meters import AlertReview, MeterStudy, State

SAME_ALERT_DAYS = 7
"""Later readings may move an alert's start by a few days."""


def _concerns(review: AlertReview, alert: Alert) -> bool:
    near = abs((review.start - alert.start).days) <= SAME_ALERT_DAYS
    return near and (review.series, review.kind) == (alert.series, alert.kind)


def ranked(study: MeterStudy, alerts: Sequence[Alert]) -> list[tuple[Alert, State]]:
    """By m3 a day: first those that go on, then those that are over or repaired."""
    reviews = defaultdict(list)
    for review in study.reviews:
        reviews[review.series].append(review)

    def state_of(alert: Alert) -> State:
        return next((review.state for review in reviews[alert.series] if _concerns(review, alert)), "new")

    listed = [(alert, state_of(alert) if alert.series in reviews else "new") for alert in alerts]
    return sorted(listed, key=lambda each: (not is_open(*each), -(each[0].per_day or 0)))


def is_open(alert: Alert, state: State) -> bool:
    return alert.end is None and state != "repaired"


def reviewed(study: MeterStudy, alert: Alert, state: State) -> MeterStudy:
    review = AlertReview(series=alert.series, kind=alert.kind, start=alert.start, state=state)
    kept = (each for each in study.reviews if not _concerns(each, alert))
    # Without validating a county's readings again, or forgetting their digest.
    return study.model_copy(update={"reviews": (*kept, review)})
