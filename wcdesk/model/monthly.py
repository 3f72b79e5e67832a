"""Monthly records of many sites and the settings for completing them."""

from wcdesk.model.value import Value


class MonthlyStudy(Value):
    pass
