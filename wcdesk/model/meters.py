"""Hourly meter readings and the settings for filling them."""

from wcdesk.model.value import Value


class MeterStudy(Value):
    pass
