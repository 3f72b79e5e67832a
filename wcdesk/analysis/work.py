"""The handle through which a long computation reports progress, spreads out and is cancelled."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


class Cancelled(Exception):
    """Raised out of any method of a `Work` that the user has cancelled."""


class Work:
    """Does everything here and now, silently. `workers.pool.PoolWork` uses every core instead."""

    def progress(self, step: str, done: int = 0, total: int = 0) -> None:
        """Name the current step, in the user's language."""

    def as_completed(
        self, step: str, function: Callable[[Job], Result], jobs: Sequence[Job]
    ) -> Iterator[tuple[int, Result]]:
        """Each job's index and result as it finishes. The function and jobs must be picklable."""
        for index, job in enumerate(jobs):
            self.progress(step, index, len(jobs))
            yield index, function(job)

    def map(self, step: str, function: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
        results = dict(self.as_completed(step, function, jobs))
        return [results[index] for index in range(len(jobs))]

    def call(self, step: str, function: Callable[[Job], Result], job: Job) -> Result:
        return self.map(step, function, [job])[0]

    def everywhere(self, step: str, function: Callable[[Job], Result], job: Job) -> list[Result]:
        """The same job in each process that does this work, for what they remember of earlier jobs."""
        return [self.call(step, function, job)]
