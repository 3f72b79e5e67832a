"""A problem is a value: what is wrong, where, and what to do next."""

import re

from wcdesk.model.language import _
from wcdesk.model.value import Value

PLACES = ("file", "sheet", "cell", "node", "day")


class Problem(Value):
    code: str
    message: str
    """English, marked with `N_`. It names the cause and the next step, and may use any detail as a field."""
    details: dict[str, str] = {}

    def __str__(self) -> str:
        """In the user's language, led by the places that the message does not name itself."""
        places = [self.details[p] for p in PLACES if self.details.get(p) and f"{{{p}}}" not in self.message]
        # Not `str.format`: a saved message may have been edited, and must not reach into anything.
        text = re.sub(r"\{(\w+)\}", lambda field: self.details.get(field[1], field[0]), _(self.message))
        return f"{' › '.join(places)}: {text}" if places else text

    def at(self, **places: object) -> "Problem":
        return self.but(details={name: str(place) for name, place in places.items()} | self.details)


def problem(code: str, message: str, /, **details: object) -> Problem:
    return Problem(code=code, message=message, details={name: str(item) for name, item in details.items()})


class Refusal(Exception):
    """Input that cannot be used. The command line exits with status 2; the window shows the problem."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem


def refusal(code: str, message: str, /, **details: object) -> Refusal:
    return Refusal(problem(code, message, **details))
