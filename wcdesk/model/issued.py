"""A forecast as it was issued, frozen with its assumptions."""

from wcdesk.model.value import Value


class Issue(Value):
    pass
