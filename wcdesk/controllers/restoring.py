"""Going back to one of the open project's dated backups."""

from PySide6.QtWidgets import QInputDialog, QWidget

from wcdesk.controllers.session import Session
from wcdesk.model.language import _, long_date
from wcdesk.model.project import ProjectFile
from wcdesk.storage.project.backups import Backup, backups
from wcdesk.storage.project.project_file import load
from wcdesk.views.widgets import ask


def restore_backup(session: Session, window: QWidget) -> None:
    """It is one step of undo, and the issued reports stay."""
    path, generation = session.path, session.generation

    def choose(found: list[Backup]) -> None:
        if not found:
            ask(window, _("There is no backup yet. One is kept each time the project is saved over."))
            return
        times = {f"{long_date(each.saved_at)} {each.saved_at:%H:%M:%S}": each for each in found}
        title, question = _("Restore a backup"), _("Go back to the project as it was saved at:")
        time, accepted = QInputDialog.getItem(window, title, question, list(times), editable=False)
        if accepted:
            session.run_io(lambda: load(times[time].path), lambda file: restore(file, time))

    def restore(file: ProjectFile, time: str) -> None:
        if session.generation == generation:
            session.edit(_("Restore a backup"), file.project)
            session.told.emit(_("Restored the project as of {time}.", time=time))

    session.run_io(lambda: backups(path) if path else [], choose)
