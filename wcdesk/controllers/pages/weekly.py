"""The weekly run: read the week's files, forecast with what was learned before, and show the week."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from wcdesk.analysis.return_flow.issuing import draft, with_forecast_kept
from wcdesk.analysis.return_flow.measured import current_results
from wcdesk.analysis.work import Work
from wcdesk.controllers.catalogue import APPENDICES
from wcdesk.controllers.importing import ImportController, choose_data_files
from wcdesk.controllers.pages.page import PageController
from wcdesk.controllers.pages.prepared import Prepared
from wcdesk.controllers.pages.questions import QuestionsController
from wcdesk.controllers.pages.rain import RainEntry
from wcdesk.controllers.printout import Printout
from wcdesk.controllers.session import Session
from wcdesk.model.issued import Issue
from wcdesk.model.language import _
from wcdesk.model.project import ProjectFile
from wcdesk.reports.document.blocks import Table
from wcdesk.reports.report import alerts_of
from wcdesk.reports.return_flow.grid import GridLine, every_line, grid_table, lines_of
from wcdesk.reports.return_flow.issued import history_table, scores_table
from wcdesk.reports.return_flow.weekly import Week, WeeklySummary, week
from wcdesk.reports.return_flow.words import listed
from wcdesk.views.pages.weekly import WeeklyPage

GRID_LINES = 7


def _week(file: ProjectFile, work: Work) -> Week:
    return week(file, alerts_of(file, APPENDICES))


class WeeklyController(PageController):
    needs = "data"

    def __init__(self, session: Session) -> None:
        self.rain = RainEntry(session, across=True)
        self.view = view = WeeklyPage(self.rain)
        super().__init__(session, view)
        self.printout = printout = Printout(session, view)
        self.importer = ImportController(session, view)
        self.questions = QuestionsController(session, view.questions)
        self._coming = self.wait_for(Prepared(session, _week, during_runs=False))
        self._week: Week | None = None
        self._paths: list[Path] = []
        self._lines: list[GridLine] = []
        self._villages_open = self._outlook_changed = False
        self.importer.imported.connect(self._imported)
        session.replaced.connect(self._start_afresh)
        session.computing.busy_changed.connect(self._apply_outlook)
        view.files_button.clicked.connect(self._choose_files)
        view.folder_button.clicked.connect(self._choose_folder)
        view.clear_button.clicked.connect(self._clear)
        view.go_button.clicked.connect(self.run)
        view.compare_button.clicked.connect(lambda: session.run_study())
        self.rain.mistaken.connect(self.invalidate)
        view.report_button.clicked.connect(lambda: session.page_wanted.emit("report"))
        view.history.row_selected.connect(self._show_scores)
        view.reprint_button.clicked.connect(lambda: printout.print(self._issue))
        view.copy_buttons.chosen.connect(lambda suffix: printout.save(suffix, self._issue))
        self.rain.edited.connect(self._follow_outlook)
        view.grid.clicked.connect(lambda index: self._open(index.row()))
        view.grid.row_activated.connect(self._open)
        self._start_afresh()

    def drop(self, paths: list[Path]) -> None:
        """They wait for the button, so that files from several places go in together."""
        if not (paths and self.session.project.nodes):
            super().drop(paths)
            return
        folder = next((path for path in paths if path.is_dir()), None)
        self._paths = [path for path in dict.fromkeys([*self._paths, *paths]) if path != folder]
        if folder:
            self._set_folder(str(folder.absolute()))
        self._enable()

    def run(self) -> None:
        if not self.rain.commit():
            self.view.tabs.setCurrentIndex(0)
        elif self._sources:
            self.importer.import_paths(self._sources)
        else:
            self._forecast()

    def is_stale(self) -> bool:
        return bool(self.session.results.nodes and self.session.stale) and not self.session.computing.busy

    def catch_up(self) -> None:
        """The buttons follow even while there is no data."""
        super().catch_up()
        self._enable()

    def refresh(self) -> None:
        view, content = self.view, self._coming.content
        self.rain.show_days()
        view.rain_panel.setVisible(bool(self.rain.widgets))
        view.show_problems(self.rain.mistakes)
        if content is not None and content is not self._week:
            self._week = content
            view.show_question_count(len(content.questions), content.pressing)
            view.compare_button.setVisible(content.comparison_due)
            self.session.in_turns(self._show_other_tabs)
            view.show_glance(self._glance)
            self._show_grid()
        if self._glance:
            view.show_conclusion(self._glance.conclusion.text, self._glance.conclusion.style)

    @property
    def _glance(self) -> WeeklySummary | None:
        return self._week.glance if self._week else None

    def _show_other_tabs(self) -> None:
        """The issues are scored only now, as years of them would hold up the week."""
        if self._week:
            self.questions.show(self._week.questions)
            score = partial(history_table, self.session.issued, self._week.briefing.scorer)
            self.session.prepare(self._coming.queue, lambda work: score(), self._show_history)

    def _show_history(self, table: Table) -> None:
        self.view.history.show_table(table)
        self.view.history.selectRow(0)
        self._show_scores()

    def _show_grid(self) -> None:
        if self._week and self._glance:
            briefing = self._week.briefing
            self._lines = every_line(briefing) if self._villages_open else lines_of(briefing, GRID_LINES)
            self.view.grid.show_table(grid_table(self._lines))

    def _open(self, row: int) -> None:
        """A plant opens its forecast, and a folded line opens into its plants."""
        plants = self._lines[row].plants
        if len(plants) > 1 and row < len(self._lines) - 1:
            self._villages_open = True
            self._show_grid()
        else:
            self.session.pick(plants[0].node.id if len(plants) == 1 else "")
            self.session.page_wanted.emit("forecast")

    def _follow_outlook(self) -> None:
        self._outlook_changed = self._glance is not None and not self.rain.mistakes
        self._apply_outlook()

    def _apply_outlook(self) -> None:
        """What is typed during a run is applied together after it."""
        if self._outlook_changed and not self.session.computing.busy:
            self._outlook_changed = False
            self._forecast()

    def _imported(self) -> None:
        self._paths.clear()
        self._forecast()

    def _forecast(self) -> None:
        self.session.run_study(weekly=True, on_done=self._keep_forecast)

    def _keep_forecast(self) -> None:
        """For scoring, whether or not its report is ever issued. It waits until the week has been shown."""
        session, file = self.session, self.session.file

        def kept(work: Work) -> tuple[Issue, ...]:
            new = draft(file.project, current_results(file.project, file.results.nodes))
            return with_forecast_kept(file.issued, new)

        def keep(issued: tuple[Issue, ...]) -> None:
            if session.issued is not file.issued:  # A report was issued meanwhile.
                self._keep_forecast()
            elif issued is not file.issued:
                session.set_issued(issued)
                self._coming.carry_over()  # The week cites only earlier weeks' forecasts.
                self._show_other_tabs()

        session.prepare(self._coming.queue, kept, keep)

    def _start_afresh(self) -> None:
        self._paths, self._week, self._villages_open = [], None, False
        self._outlook_changed = False
        self.view.show_glance(None)
        self.view.history.show_table(Table("", [], []))
        self.view.show_question_count(0, 0)

    @property
    def _sources(self) -> list[Path]:
        folder = self.session.project.office.weekly_folder
        return [Path(folder), *self._paths] if folder else self._paths

    def _set_folder(self, folder: str) -> None:
        project = self.session.project
        self.session.edit(_("Weekly folder"), project.but(office=project.office.but(weekly_folder=folder)))

    def _clear(self) -> None:
        self._paths.clear()
        self._set_folder("")
        self._enable()

    def _choose_files(self) -> None:
        if paths := choose_data_files(self.view):
            self.drop(paths)

    def _choose_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self.view, _("Import")):
            self.drop([Path(name)])

    def _enable(self) -> None:
        view, session, names = self.view, self.session, [path.name for path in self._sources]
        view.source.setText(
            _("To read: {names}", names=listed(names, 1)) if names else _("Drop this week's files here.")
        )
        view.clear_button.setVisible(bool(names))
        if self._glance is None or self._paths or session.checking or session.stale or session.project.is_old:
            view.offer(view.go_button)
        else:
            view.offer(view.questions_button if self._week and self._week.pressing else view.report_button)
        view.report_button.setEnabled(bool(session.results.nodes))
        for button in (view.go_button, view.compare_button):
            button.setEnabled(bool(session.project.included("discharge")) and not session.computing.busy)
        for part in (view.reprint_button, view.copy_buttons):
            part.setEnabled(bool(self._issue and self._issue.report))

    @property
    def _issue(self) -> Issue | None:
        """The selected one. The table lists the newest first."""
        rows, listed = self.view.history.selected_rows(), self.view.history.table.rows
        found = self.session.issued[: len(listed)][::-1]
        return found[rows[0]] if rows and rows[0] < len(found) else None

    def _show_scores(self) -> None:
        issue = self._issue
        table = scores_table(issue, self._week.briefing.scorer) if issue and self._week else Table("", [], [])
        self.view.scores.show_table(table)
        self._enable()
