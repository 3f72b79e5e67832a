from datetime import date

import pytest

from wcdesk.analysis.calendar import holiday_names
from wcdesk.model.language import set_language
from wcdesk.model.problem import Refusal
from wcdesk.model.settings import Settings


def test_seollal_its_substitute_day_and_the_users_own():
    set_language("ko")
    settings = Settings(added_holidays=[date(2024, 2, 20)], removed_holidays=[date(2024, 2, 9)])
    names = holiday_names(settings, date(2024, 2, 1), date(2024, 2, 29))
    assert [day.day for day in names] == [10, 11, 12, 20]
    assert names[date(2024, 2, 10)] == "설날"


def test_an_unknown_country_is_named():
    with pytest.raises(Refusal, match="XX"):
        holiday_names(Settings(country="XX"), date(2024, 1, 1), date(2024, 1, 2))


def test_labour_day_and_constitution_day_are_holidays_from_2026():
    found = holiday_names(Settings(), date(2025, 1, 1), date(2026, 12, 31))
    assert {date(2026, 5, 1), date(2026, 7, 17)} <= set(found) and date(2025, 7, 17) not in found
