"""Station measurements and the settings for mapping them."""

from wcdesk.model.value import Value


class MapStudy(Value):
    pass
