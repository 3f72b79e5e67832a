"""Influent samples and the settings for estimating BOD."""

from wcdesk.model.value import Value


class BodStudy(Value):
    pass
