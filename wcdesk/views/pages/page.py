"""What every page has: a title, the conclusion first, its problems, and what to do next when it is empty."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from wcdesk.model.language import _
from wcdesk.views.form import Choice, Form
from wcdesk.views.widgets import (
    button,
    caption,
    column,
    icon,
    label,
    panel,
    plain_tip,
    restyle,
    row,
    show_list,
    show_text,
)

PROBLEMS_IN_VIEW = 2


class _Content(QWidget):
    def hasHeightForWidth(self) -> bool:
        """With one wrapped label inside, Qt would take every chart's preferred height for its least."""
        return False


class Page(QWidget):
    """Put the content in the layout `body`, and the page's own buttons in `tools`, beside the title."""

    picked = Signal(str)
    run_wanted = Signal()

    def __init__(self, title: str) -> None:
        super().__init__()
        self.title = caption(title, "title")
        self.badge = caption(_("Simulated data"), "badge")
        self.badge.setToolTip(plain_tip(_("This example is made up. It describes no real facility.")))
        self.badge.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.updating = caption(_("Updating…"), "badge")
        self.updating.setSizePolicy(self.badge.sizePolicy())
        self.picker = Form()
        self.picker.setMinimumWidth(280)
        self.picker.edited.connect(lambda key, node_id: self.picked.emit(node_id))
        self.tools = row()
        self.conclusion = label("", "conclusion")

        self.stale_text = label()
        self._rerun = button(_("Run again"), self.run_wanted.emit)
        self.stale_banner = panel(row((self.stale_text, 1), self._rerun), "banner", 3)
        self.stale_text.setMargin(4)

        self._problems: list[str] = []
        self.problems = label()
        self.problems.setMargin(4)
        self._all_problems = button("", lambda: show_list(self, title, self._problems))
        self._problem_banner = panel(row((self.problems, 1), self._all_problems), "banner", 3)

        self.body = column()
        self.content = _Content()
        self.content.setLayout(self.body)
        self.empty_text = label("", "empty")
        self.empty_text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._next_step: Callable[[], object] | None = None
        self.empty_button = button("", self._take_next_step, "primary")
        picture = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        picture.setPixmap(icon("water-outline", "#a9bdd3").pixmap(56))
        self.empty = panel(
            column(None, picture, self.empty_text, row(None, self.empty_button, None), None, spacing=14),
            "drop",
            24,
        )

        head = row(self.title, self.badge, self.updating, None, self.picker, self.tools, spacing=10)
        notices = self.stale_banner, self.conclusion, self._problem_banner
        self.frame = column(head, *notices, (self.content, 1), (self.empty, 1))
        self.frame.setContentsMargins(18, 10, 14, 6)
        self.setLayout(self.frame)
        for part in (self.badge, self.picker):
            part.hide()
        self.reset()

    def add_tools(self, *tools: QWidget) -> None:
        for tool in tools:
            self.tools.addWidget(tool)

    def reset(self, notice: str = "") -> None:
        """The notice stays above whatever problems are shown next."""
        self._notice = [notice] if notice else []
        self.show_conclusion("")
        self.show_stale("")
        self.show_updating(False)
        self.show_problems([])
        self.empty.hide()
        self.content.show()

    def clear(self) -> None:
        """Until it is next reset."""
        self.reset()
        self._keep_room(True)
        self.content.hide()

    def show_updating(self, updating: bool) -> None:
        """Says that newer figures are on their way, and moves nothing that the user may be about to click."""
        self.updating.setVisible(updating)
        self.conclusion.setEnabled(not updating)

    def show_conclusion(self, text: str, style: str = "conclusion") -> None:
        restyle(self.conclusion, style)
        show_text(self.conclusion, text)

    def show_stale(self, text: str, running: bool = False) -> None:
        self._rerun.setVisible(not running)
        self.stale_text.setText(text)
        self.stale_banner.setVisible(bool(text))

    def show_problems(self, problems: Sequence[object]) -> None:
        """Problems or texts. The first few are in the page, and the rest one click away."""
        self._problems = list(dict.fromkeys(map(str, [*self._notice, *problems])))
        self.problems.setText("\n".join(f"※ {text}" for text in self._problems[:PROBLEMS_IN_VIEW]))
        self._all_problems.setText(_("Show all {count}", count=len(self._problems)))
        self._all_problems.setVisible(len(self._problems) > PROBLEMS_IN_VIEW)
        self._problem_banner.setVisible(bool(self._problems))

    def show_empty(self, text: str, step: str = "", take_step: Callable[[], object] | None = None) -> None:
        """In place of the body: what to do next, and a button that does it."""
        self.empty_text.setText(text)
        self.empty_button.setText(step)
        self.empty_button.setVisible(take_step is not None)
        self._next_step = take_step
        self._keep_room(False)
        self.content.hide()
        self.empty.show()

    def show_choices(self, names: Mapping[str, str], chosen: str) -> None:
        self.picker.show_fields([Choice("node", _("Point"), chosen, names)])
        self.picker.setVisible(bool(names))

    def heightForWidth(self, width: int) -> int:
        """The least, not the preferred, so that the window scrolls a page only when it cannot fit."""
        return self.frame.minimumHeightForWidth(width)

    def _keep_room(self, kept: bool) -> None:
        policy = self.content.sizePolicy()
        policy.setRetainSizeWhenHidden(kept)
        self.content.setSizePolicy(policy)

    def _take_next_step(self) -> None:
        if self._next_step:
            self._next_step()
