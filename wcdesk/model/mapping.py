"""How the series of an office's files were assigned to nodes, so that the next file needs no questions."""

from wcdesk.model.value import Value


class Mapping(Value):
    pass
