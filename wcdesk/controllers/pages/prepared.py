"""A page whose content takes too long to prepare on the GUI thread."""

from functools import partial
from typing import Generic, TypeVar

from wcdesk.controllers.pages.page import PageController
from wcdesk.model.project import ProjectFile
from wcdesk.workers.thread import Task

Content = TypeVar("Content")


class PreparedController(PageController, Generic[Content]):
    _prepared: tuple[ProjectFile, Content] | None = None
    _task: Task | None = None

    def prepare(self, file: ProjectFile) -> Content:
        """Off the GUI thread."""
        raise NotImplementedError

    def show(self, content: Content | None) -> None:
        """The latest that has been prepared, which a newer one may soon follow; None before the first."""
        raise NotImplementedError

    def fits_choices(self, content: Content) -> bool:
        """Whether it was prepared for what the user has now chosen to look at."""
        return True

    def refresh(self) -> None:
        file, content = self._prepared or (None, None)
        self.show(content)
        fits = self.session.holds(file) and content is not None and self.fits_choices(content)
        if not fits and (self._task is None or self._task.dropped):
            self._task = self.session.prepare(partial(self._prepare, self.session.file), self._take)

    def _prepare(self, file: ProjectFile) -> tuple[ProjectFile, Content]:
        try:
            return file, self.prepare(file)
        except BaseException:
            self._task = None
            raise

    def _take(self, prepared: tuple[ProjectFile, Content]) -> None:
        self._prepared, self._task = prepared, None
        self.invalidate()
