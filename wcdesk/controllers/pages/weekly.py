"""The weekly run: read the week's files, forecast with what was learned before, and issue the report."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from wcdesk.controllers.importing import ImportController
from wcdesk.controllers.pages.prepared import PreparedController
from wcdesk.controllers.pages.questions import QuestionsController
from wcdesk.controllers.pages.rain import RainEntry
from wcdesk.controllers.preferences import preferences
from wcdesk.controllers.printout import Printout
from wcdesk.controllers.session import Session
from wcdesk.model.issued import Issue
from wcdesk.model.language import _
from wcdesk.model.project import ProjectFile
from wcdesk.model.value import fingerprint
from wcdesk.reports.document.blocks import Table
from wcdesk.reports.return_flow.issued import scores_table
from wcdesk.reports.return_flow.weekly import Week, week
from wcdesk.storage.importing.files.loading import FILE_PATTERNS
from wcdesk.views.pages.weekly import WeeklyPage
from wcdesk.views.widgets import commit_typing


class WeeklyController(PreparedController[Week]):
    needs = "data"

    def __init__(self, session: Session) -> None:
        self.rain = RainEntry(session)
        self.view = view = WeeklyPage(self.rain)
        super().__init__(session, view)
        self.printout = printout = Printout(session, view)
        self.importer = ImportController(session, view)
        self.questions = QuestionsController(session, view.questions)
        self._week: Week | None = None
        self._paths: list[Path] = []
        self.importer.imported.connect(self._forecast)
        session.replaced.connect(self._recall_folder)
        session.computing.busy_changed.connect(self._enable)
        view.files_button.clicked.connect(self._choose_files)
        view.folder_button.clicked.connect(self._choose_folder)
        view.clear_button.clicked.connect(self._clear)
        view.go_button.clicked.connect(self.run)
        view.compare_button.clicked.connect(lambda: session.run_study())
        self.rain.mistaken.connect(self.invalidate)
        view.report_button.clicked.connect(lambda: session.page_wanted.emit("report"))
        view.history.row_selected.connect(self._show_scores)
        view.reprint_button.clicked.connect(lambda: printout.print(self._issue))
        for suffix, button in view.copy_buttons.items():
            button.clicked.connect(lambda checked=False, suffix=suffix: printout.save(suffix, self._issue))
        view.show_question_count(0)
        self._recall_folder()

    def drop(self, paths: list[Path]) -> None:
        """They wait for the button, so that files from several places go in together."""
        if not self.session.project.nodes:
            super().drop(paths)
            return
        self._set_paths(list(dict.fromkeys([*self._paths, *paths])))

    def run(self) -> None:
        commit_typing()
        if self.rain.mistakes:
            self.view.tabs.setCurrentIndex(0)
            self.rain.go_to_mistake()
        elif self._paths:
            self.importer.import_paths(self._paths)
        else:
            self._forecast()

    def is_stale(self) -> bool:
        return bool(self.session.results.nodes and self.session.stale) and not self.session.computing.busy

    def prepare(self, file: ProjectFile) -> Week:
        return week(file)

    def show(self, content: Week | None) -> None:
        view = self.view
        self.rain.show_days()
        view.rain_panel.setVisible(bool(self.rain.widgets))
        if content is not None:
            view.show_conclusion(content.conclusion)
            view.show_problems([*self.rain.mistakes, *content.warnings])
            view.compare_button.setVisible(content.comparison_due)
        if content is not None and content is not self._week:
            self._week = content
            view.forecast.show_blocks(content.outlook)
            self.questions.show(content.questions)
            view.show_question_count(len(content.questions))
            view.history.show_table(content.history)
            view.history.selectRow(0)
            self._show_scores()
        self._enable()

    def _forecast(self) -> None:
        self._set_paths([path for path in self._paths if path.is_dir()])
        self.session.run_study(weekly=True, on_done=self.printout.issue)

    def _folder_key(self) -> str:
        """The folder belongs to this PC, so it is kept with the preferences and not in the project."""
        return f"weekly/{fingerprint([node.id for node in self.session.project.nodes[:1]])}"

    def _recall_folder(self) -> None:
        folder = str(preferences().value(self._folder_key(), ""))
        self._set_paths([Path(folder)] if folder else [])

    def _set_paths(self, paths: list[Path]) -> None:
        self._paths = paths
        preferences().setValue(self._folder_key(), next((str(path) for path in paths if path.is_dir()), ""))
        ready = _(
            "To read: {names}", names=", ".join(path.name for path in paths[:4]) + " …" * (len(paths) > 4)
        )
        self.view.source.setText(ready if paths else _("Drop this week's files or their folder here."))
        self.view.clear_button.setVisible(bool(paths))
        self._enable()

    def _clear(self) -> None:
        self._set_paths([])

    def _choose_files(self) -> None:
        kinds = f"{_('Excel and CSV files')} ({FILE_PATTERNS})"
        if names := QFileDialog.getOpenFileNames(self.view, _("Import"), "", kinds)[0]:
            self.drop([Path(name) for name in names])

    def _choose_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self.view, _("Import")):
            self._clear()
            self.drop([Path(name)])

    def _enable(self) -> None:
        view, session = self.view, self.session
        for button in (view.go_button, view.compare_button):
            button.setEnabled(bool(session.project.included("discharge")) and not session.computing.busy)
        for button in (view.reprint_button, *view.copy_buttons.values()):
            button.setEnabled(self._issue is not None)

    @property
    def _issue(self) -> Issue | None:
        """The selected one. The table's first column is its number."""
        history, issued = self.view.history, self.session.issued
        numbers = [history.table.rows[row][0] for row in history.selected_rows()]
        return next((issue for number, issue in enumerate(issued, 1) if number in numbers[:1]), None)

    def _show_scores(self) -> None:
        issue = self._issue
        table = scores_table(issue, self._week.scorer) if issue and self._week else Table("", [], [])
        self.view.scores.show_table(table)
        self._enable()
