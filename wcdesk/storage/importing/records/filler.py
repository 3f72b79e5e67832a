"""The zeros that a sheet for the whole month holds for the days not yet filled in."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from wcdesk.model.placeholders import REPORTING_DELAY_DAYS, is_habitual, is_shut, last_flow_of
from wcdesk.model.series import after
from wcdesk.storage.importing.records.arriving import Arriving, only
from wcdesk.storage.importing.records.merge import laid_over


def without_filler(file: Sequence[Arriving], today: date) -> list[Arriving]:
    """Flows whose zeros end before today stay whole, for the study to judge with the other plants."""
    flows = [each.values for each in file if each.is_flow and len(each.values)]
    filled = max(filter(None, map(last_flow_of, flows)), default=None)
    end = max((values.end for values in flows), default=today)
    is_padded = end >= today or after(end, 1).day == 1

    def last_real(arriving: Arriving) -> date:
        if arriving.is_flow:
            return _last_real_flow(arriving, filled, today)
        return filled if filled and filled < end and is_padded else today

    return [_without_zeros_after(each, last_real(each)) for each in file]


def _last_real_flow(arriving: Arriving, filled: date | None, today: date) -> date:
    """`filled` is the last day on which any plant of the file flowed."""
    values, yesterday = arriving.values, after(today, -1)
    if values.end < today:
        return values.end
    whole = laid_over(arriving.known, values.start, values.until(yesterday).values)
    last = last_flow_of(whole)
    if last is None or last >= whole.end:
        return yesterday
    shut = is_shut(arriving.nodes[arriving.key.node], last, whole.end)
    if shut or is_habitual(whole, (whole.end - last).days):
        return min(filled or yesterday, yesterday)
    return min(filled, yesterday) if filled and (filled - last).days > REPORTING_DELAY_DAYS else last


def _without_zeros_after(arriving: Arriving, day: date) -> Arriving:
    if (values := arriving.values).end <= day:
        return arriving
    return replace(arriving, values=only(values, (values.values != 0) | (values.days <= np.datetime64(day))))
