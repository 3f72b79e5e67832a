"""The import history's window, in which any import can be withdrawn."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from wcdesk.controllers.session import Session
from wcdesk.model.language import _
from wcdesk.model.project import Project
from wcdesk.reports.importing import history_table
from wcdesk.storage.importing.records.history import withdrawn
from wcdesk.views.import_dialog import HistoryDialog


def revise(
    session: Session,
    label: str,
    change: Callable[[Project], Project],
    then: Callable[[], object] | None = None,
) -> None:
    """An edit that is too slow for the GUI thread. It is made again if the project changes meanwhile."""
    project, generation = session.project, session.generation

    def take(changed: Project) -> None:
        if session.project is project:
            session.edit(label, changed)
            if then:
                then()
        elif session.generation == generation and session.project.imports == project.imports:
            revise(session, label, change, then)

    session.run_io(lambda: change(project), take)


class ImportHistory(QObject):
    def __init__(self, session: Session, window: QWidget) -> None:
        self.dialog = dialog = HistoryDialog(window)
        super().__init__(dialog)
        self._session = session
        session.changed.connect(self._show)
        dialog.table.row_selected.connect(self._enable)
        dialog.withdraw_button.clicked.connect(self._withdraw)
        dialog.finished.connect(dialog.deleteLater)
        self._show()
        dialog.open()

    def _show(self) -> None:
        if (table := history_table(self._session.project)) != self.dialog.table.table:
            self.dialog.table.show_table(table)
        self._enable()

    @property
    def _chosen(self) -> list[int]:
        """The numbers of the selected imports that still count. The newest is on top."""
        imports = self._session.project.imports
        numbers = (len(imports) - row for row in self.dialog.table.selected_rows())
        return [number for number in numbers if not imports[number - 1].withdrawn]

    def _enable(self) -> None:
        self.dialog.withdraw_button.setEnabled(bool(self._chosen))

    def _withdraw(self) -> None:
        numbers = self._chosen

        def change(project: Project) -> Project:
            for number in numbers:
                project = withdrawn(project, number)
            return project

        self.dialog.withdraw_button.setEnabled(False)
        revise(self._session, _("Withdraw an import"), change)
