"""The window's menus, its pages and its life from start to close."""

import gc
import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QByteArray, QObject, Qt, Signal
from PySide6.QtWidgets import QMenu

from wcdesk import __version__
from wcdesk.analysis.work import Work
from wcdesk.controllers.catalogue import ANALYSES, FURTHER
from wcdesk.controllers.errors import report_error
from wcdesk.controllers.files import FileController
from wcdesk.controllers.help import show_help
from wcdesk.controllers.pages.page import PageController
from wcdesk.controllers.preferences import preferences, recent_projects
from wcdesk.controllers.restoring import restore_backup
from wcdesk.controllers.session import Session
from wcdesk.model.language import Language, _, korean, language, set_language
from wcdesk.storage.project.project_file import is_project
from wcdesk.views.theme import application
from wcdesk.views.widgets import ask, commit_typing
from wcdesk.views.window import MainWindow, PageEntry
from wcdesk.workers.pool import Pool
from wcdesk.workers.thread import Runner, Task

if TYPE_CHECKING:
    from wcdesk.controllers.importing import ImportController

LANGUAGE_NAMES: dict[Language, str] = {"ko": "한국어", "en": "English"}
SWITCH_SECONDS = 0.0002


class WindowController(QObject):
    quit = Signal()

    def __init__(self, pool: Pool) -> None:
        super().__init__()
        self.session = session = Session(pool)
        self.files = FileController(session, lambda: self.view)
        self.page_name = "start"
        self.closed = False
        self._warming = Runner(pool, self)
        self._waiting = False
        self._collector: GarbageCollector | None = None
        self._build()
        self.show_page(self.page_name)
        session.page_wanted.connect(self.show_page)
        session.import_wanted.connect(self.import_paths)
        session.open_wanted.connect(self._open)
        session.changed.connect(self._show_state)
        session.undo_stack.indexChanged.connect(self._show_state)
        session.computing.busy_changed.connect(self._show_state)
        session.refused.connect(lambda problem: ask(self.view, str(problem)))
        session.crashed.connect(self.report_error)
        self.files.moved.connect(self._show_state)
        self.files.waiting.connect(self._wait)

    @property
    def page(self) -> PageController:
        return self._page(self.page_name)

    @property
    def warm(self) -> bool:
        return not self._warming.busy

    def show_page(self, name: str) -> None:
        self._place(name)
        self.page_name = name
        self.view.show_page(name)

    def start(self, path: Path | None) -> None:
        """What can wait until the window is on the screen."""
        # Painting takes the interpreter's lock many times, and would wait 5 ms for a busy thread each time.
        sys.setswitchinterval(SWITCH_SECONDS)
        self._warming.start(Task(self._warm_up, self._warmed, self.report_error))
        if self.files.recover() or path is None:
            return
        if path.exists():
            self._drop([path])
        else:
            self.files.open(path)

    def _warm_up(self, work: Work) -> None:
        """Start the workers and import the pages and libraries while the user is still reading."""
        self.session.pool.warm(import_module("wcdesk.analysis.return_flow.study").WORKER_MODULE)
        for name in (*(analysis.page for analysis in ANALYSES.values()), "pandas"):
            work.progress(name)  # Closing the window ends it here.
            resolve_name(name)
        korean()

    def _page(self, name: str) -> PageController:
        if name not in self.pages:
            self.pages[name] = resolve_name(ANALYSES[name].page)(self.session)
        return self.pages[name]

    def _place(self, name: str) -> None:
        self.view.add_page(name, self._page(name).page)

    def _make_pages(self, *names: str) -> None:
        """Ahead of need and a little at a time, so that none stalls when it is first opened."""
        for name in names:
            steps = self._page, self._place, lambda name: self._page(name).page.ensurePolished()
            self.session.in_turns(*(partial(step, name) for step in steps))

    def _warmed(self, nothing: None) -> None:
        gc.freeze()  # The libraries' objects then no longer lengthen every full collection.
        self._collector = GarbageCollector()
        if self._waiting:
            self._collector.timer.stop()
        self._make_pages(*ANALYSES)

    def run(self) -> None:
        commit_typing()
        if self.session.computing.busy:
            return
        if ANALYSES[self.page_name].section != FURTHER and not self.session.project.included("discharge"):
            self.show_page("system")
            self.view.tell(_("Import the record of at least one discharge point first."))
        else:
            self.page.run()

    def cancel(self) -> None:
        if self.session.computing.busy:
            self.session.cancel()
            self.view.tell(_("Cancelled. What had finished is kept."))

    def import_paths(self, paths: list[Path], expected: str = "") -> None:
        if paths:
            self._importer().import_paths(paths, expected)
        else:
            self._importer().choose_files(expected)

    def switch_language(self, chosen: Language) -> None:
        commit_typing()
        self.session.after_files(partial(self._rebuild_in, chosen))

    def _rebuild_in(self, chosen: Language) -> None:
        if self.session.computing.busy:  # It was started while the files landed.
            return
        self.session.leave_pages()
        preferences().setValue("language", chosen)
        set_language(chosen)
        application()
        old = self.view
        self._remember_place()
        self._build()

        def swap() -> None:
            self.show_page(self.page_name)
            self.view.show()
            old.hide()
            old.deleteLater()

        self._make_pages(self.page_name)
        self.session.in_turns(self.view.ensurePolished, swap)
        if self._collector:
            self._make_pages(*ANALYSES)

    def report_error(self, error: BaseException) -> None:
        self._wait(False)
        self.files.autosave()
        report_error(error, self.view)

    def shut_down(self) -> None:
        """With no questions asked."""
        self.closed = True
        self._remember_place()
        self.view.hide()
        self.session.close()
        self._warming.close()
        self.files.close()

    def _build(self) -> None:
        entries = [
            PageEntry(name, each.title, each.section, each.icon, minor=each.section == FURTHER)
            for name, each in ANALYSES.items()
        ]
        self.view = view = MainWindow(entries, self._may_close)
        self.pages: dict[str, PageController] = {}
        self._importing: ImportController | None = None
        self._add_menus()
        view.page_chosen.connect(self.show_page)
        # Queued, or Explorer would hang for as long as the import dialog is open.
        view.dropped.connect(self._drop, Qt.ConnectionType.QueuedConnection)
        view.run_button.clicked.connect(self.run)
        view.cancel_button.clicked.connect(self.cancel)
        self.session.told.connect(view.tell)
        self.session.computing.progressed.connect(view.show_progress)
        place = preferences().value("geometry")
        if not (isinstance(place, QByteArray) and view.restoreGeometry(place)):
            room = view.screen().availableSize()
            view.resize(min(1366, room.width()), min(820, room.height() - 40))
            if room.width() <= 1366:
                view.setWindowState(Qt.WindowState.WindowMaximized)
        self._show_state()
        view.page_list.setFocus()

    def _add_menus(self) -> None:
        view, files, stack, action = self.view, self.files, self.session.undo_stack, self.view.action
        self._recent = QMenu(_("Recent projects"), view)
        self._recent.aboutToShow.connect(self._list_recent)
        view.add_menu(
            _("&File"),
            [
                action(_("New project"), files.new, "Ctrl+N"),
                action(_("Open a project…"), files.choose, "Ctrl+O"),
                self._recent,
                action(_("Open the example"), files.open_example),
                None,
                action(_("Save"), files.save, "Ctrl+S"),
                action(_("Save as…"), files.save_as, "Ctrl+Shift+S"),
                action(_("Restore a backup…"), lambda: restore_backup(self.session, view)),
                None,
                action(_("Import files…"), partial(self.import_paths, []), "Ctrl+I"),
                action(_("Paste a table from Excel"), lambda: self._importer().paste(), "Ctrl+V"),
                action(_("Import history…"), self._show_import_history),
                action(_("Save a blank template…"), lambda: self._importer().save_template()),
                None,
                action(_("Print the report…"), partial(self.show_page, "report"), "Ctrl+P"),
                None,
                action(_("Exit"), view.close, "Ctrl+Q"),
            ],
        )
        self._undo = undo = action("", stack.undo, "Ctrl+Z")
        self._redo = redo = action("", stack.redo, "Ctrl+Y", "Ctrl+Shift+Z")
        view.add_menu(_("&Edit"), [undo, redo, None, action(_("Settings…"), self._edit_settings, "Ctrl+,")])

        # In both languages, so that it can be found from either.
        self._languages = QMenu("언어 / Language", view)
        for code, name in LANGUAGE_NAMES.items():
            choice = action(name, partial(self.switch_language, code))
            choice.setCheckable(True)
            choice.setChecked(code == language())
            self._languages.addAction(choice)
        pages = [
            action(_(analysis.title), partial(self.show_page, name), f"Ctrl+{number}" if number < 10 else "")
            for number, (name, analysis) in enumerate(ANALYSES.items(), 1)
        ]
        view.add_menu(_("&View"), [*pages, None, self._languages])
        view.add_menu(
            _("&Run"), [action(_("Run"), self.run, "F5"), action(_("Cancel"), self.cancel, "Shift+F5")]
        )
        view.add_menu(
            _("&Help"),
            [
                action(_("Help for this page"), lambda: show_help(view, self.page_name), "F1"),
                action(_("About wcdesk"), self._about),
            ],
        )

    def _show_state(self) -> None:
        session, view, stack = self.session, self.view, self.session.undo_stack
        self._undo.setText(_("Undo {edit}", edit=stack.undoText()).strip())
        self._redo.setText(_("Redo {edit}", edit=stack.redoText()).strip())
        self._undo.setEnabled(stack.canUndo())
        self._redo.setEnabled(stack.canRedo())
        name = session.path.name if session.path else session.project.name or _("Untitled")
        simulated = f" ({_('Simulated data')})" if session.project.simulated else ""
        view.setWindowTitle(f"{name}{simulated}[*] - wcdesk")
        view.setWindowModified(session.modified)
        busy = session.computing.busy
        if busy and view.progress.isHidden():
            view.show_progress(_("Starting…"), 0, 0)
        view.progress.setVisible(busy)
        view.run_button.setEnabled(not busy)
        # Work under way reports to the pages that a change of language would replace.
        self._languages.setEnabled(not busy)

    def _wait(self, waiting: bool) -> None:
        if waiting != self._waiting:
            self._waiting = waiting
            self.view.hold(waiting)
            # Searching a large project for cycles would stall the window, and it has none.
            if self._collector and waiting:
                self._collector.timer.stop()
            elif self._collector:
                gc.freeze()
                self._collector.timer.start()

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in recent_projects():
            self._recent.addAction(str(path).replace("&", "&&"), partial(self.files.open, path))

    def _open(self, wanted: Path | str) -> None:
        if isinstance(wanted, Path):
            self.files.open(wanted)
        else:
            {"example": self.files.open_example, "choose": self.files.choose}[wanted]()

    def _drop(self, paths: list[Path]) -> None:
        if len(paths) == 1 and is_project(paths[0]):
            self.files.open(paths[0])
        elif paths:
            self.page.drop(paths)

    def _importer(self) -> "ImportController":
        if self._importing is None:
            from wcdesk.controllers.importing import ImportController

            self._importing = ImportController(self.session, self.view)
            self._importing.imported.connect(self._imported)
        return self._importing

    def _imported(self) -> None:
        if self.page_name == "start":
            self.show_page("system")

    def _show_import_history(self) -> None:
        from wcdesk.controllers.import_history import ImportHistory

        ImportHistory(self.session, self.view)

    def _edit_settings(self) -> None:
        from wcdesk.controllers.settings import edit_settings

        edit_settings(self.session, self.view)

    def _about(self) -> None:
        about = _("Return-flow forecasts and water-cycle analyses. Nothing leaves this PC.")
        ask(self.view, f"wcdesk {__version__}\n\n{about}")

    def _remember_place(self) -> None:
        preferences().setValue("geometry", self.view.saveGeometry())

    def _may_close(self) -> bool:
        if not self.closed and not self._waiting:
            self.files.after_saving(self._quit)
        return self.closed

    def _quit(self) -> None:
        self.shut_down()
        self.quit.emit()
