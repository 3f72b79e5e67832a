"""The system editor."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from wcdesk.analysis.work import Work
from wcdesk.controllers.pages.page import PageController
from wcdesk.controllers.pages.positions import edit_positions
from wcdesk.controllers.pages.prepared import Prepared
from wcdesk.controllers.pages.system_list import with_entries
from wcdesk.controllers.session import Session
from wcdesk.model.language import _
from wcdesk.model.node import ROLE_NAMES, Node, Role
from wcdesk.model.problem import Refusal
from wcdesk.model.project import ProjectFile
from wcdesk.reports.document.blocks import Chart, Table
from wcdesk.reports.return_flow import system
from wcdesk.reports.return_flow.system import Diagram
from wcdesk.views.form import Check, Choice, Field, Notes, Number, Several, Words
from wcdesk.views.pages.system import DIAGRAM_TAB, PERIODS_TAB, SystemPage
from wcdesk.views.widgets import ask, commit_typing


def _overview(file: ProjectFile, work: Work, tab: int, selected: str) -> tuple[str, Diagram | Chart | Table]:
    project, results = file.project, file.results.nodes
    if not project.nodes:
        return "", Diagram()
    conclusion = system.conclusion(project)
    if tab == DIAGRAM_TAB:
        return conclusion, system.diagram(project, results, selected)
    if tab == PERIODS_TAB:
        return conclusion, system.timeline(project)
    return conclusion, system.points_table(project, results)


class SystemController(PageController):
    def __init__(self, session: Session) -> None:
        self.view = view = SystemPage()
        super().__init__(session, view)
        self._in_form = ""
        self._overview = self.wait_for(Prepared(session, _overview, self._choices))
        session.picked.connect(self.invalidate)
        view.tabs.currentChanged.connect(lambda: self.invalidate())
        view.import_button.clicked.connect(lambda: self.drop([]))
        view.add_wanted.connect(self._add)
        view.arrange_button.clicked.connect(self._arrange)
        view.map_button.clicked.connect(lambda: edit_positions(session, view))
        view.delete_button.clicked.connect(self._delete)
        view.form.edited.connect(self._set)
        view.list.row_selected.connect(self._pick_row)
        view.list.entered.connect(self._enter)
        view.diagram.selected.connect(session.pick)
        view.diagram.moved.connect(self._move)
        view.diagram.linked.connect(self._link)
        view.diagram.delete_wanted.connect(self._delete)

    def _choices(self) -> tuple[int, str]:
        """The diagram opens the group of the selected point."""
        tab = self.view.tabs.currentIndex()
        return tab, self.session.node_id if tab == DIAGRAM_TAB else ""

    @property
    def selected(self) -> Node | None:
        return self._find(self.session.node_id)

    def refresh(self) -> None:
        view, project, node = self.view, self.session.project, self.selected
        view.arrange_button.setEnabled(any(other.position for other in project.nodes))
        if not project.nodes:
            self.ask_for_data()
            return
        conclusion, shown = self._overview.content or ("", None)
        view.show_conclusion(conclusion)
        view.show_problems(list(self._problems()))
        if isinstance(shown, Diagram):
            view.show_diagram(shown, self.session.node_id)
        elif isinstance(shown, Chart):
            view.timeline.show_chart(shown)
        elif shown and not self._overview.outdated:
            if shown != view.list.table:
                view.list.show_table(shown)
            if node and view.list.selected_rows() != [row := project.nodes.index(node)]:
                view.list.select_row(row)
        self._in_form = node.id if node else ""
        view.form.show_fields(list(self._fields(node)) if node else [])
        view.hint.setVisible(node is None)
        view.delete_button.setVisible(node is not None)

    def _problems(self) -> Iterator[str]:
        project, results = self.session.project, self.session.results.nodes
        if not project.included("discharge"):
            yield _("No discharge point is included, so there is nothing to forecast. Import or include one.")
        for node in project.nodes:
            result = results.get(node.id)
            if node.included and not node.records:
                yield _("{name}: no data yet. Import a file and assign a series to it.", name=node.name)
            elif node.included and result and result.failure and node.id not in self.session.stale:
                yield str(result.failure.at(node=node.name))

    def _fields(self, node: Node) -> Iterator[Field]:
        project = self.session.project
        yield Words("name", _("Name"), node.name)
        yield Check("included", _("Include in the study"), node.included)
        # Its own record cannot become a station's, nor a second one of a quantity that it holds.
        barred = {*node.others, "station"} if len(node.raw) else set(node.others)
        roles = {
            role: _(name) for role, name in ROLE_NAMES.items() if role == node.role or role not in barred
        }
        yield Choice("role", _("Kind"), node.role, roles)
        if node.role in ("supply", "discharge"):
            yield Number("capacity", _("Capacity (㎥/d)"), node.capacity, 0.1, 1e8, 1, _("Not known"))
        if node.role == "supply":
            tip = _("For a plant shared with other areas: the part of its output that serves this system.")
            yield Number(
                "supply_share", _("Share supplied here (%)"), node.supply_share * 100, 0.1, 100, 1, tip=tip
            )
        if node.role == "discharge":
            if supplies := self._names("supply"):
                linked = tuple(supplies) if node.supplies is None else node.supplies
                lags = system.lag_texts(node, self.session.results.nodes)
                names = {
                    key: f"{name} · {lags[key]}" if key in lags else name for key, name in supplies.items()
                }
                yield Several("supplies", _("Linked supply points"), linked, names)
            if gauge := project.rain_of(node):
                gauges = {other.id: other.name for other in project.included("rain")}
                yield Choice("rain_gauge", _("Rain gauge"), gauge.id, gauges)
        if node.role in ("supply", "discharge"):
            tip = _("When there are many points, those of one group fold into one box.")
            yield Words("group", _("Group"), node.group, tip=tip)
        yield Notes("notes", _("Notes"), node.notes, 2)

    def _find(self, key: str) -> Node | None:
        return next((node for node in self.session.project.nodes if node.id == key), None)

    def _names(self, role: Role) -> dict[str, str]:
        return {node.id: node.name for node in self.session.project.nodes if node.role == role}

    def _pick_row(self, row: int) -> None:
        if 0 <= row < len(self.session.project.nodes):
            self.session.pick(self.session.project.nodes[row].id)

    def _enter(self, places: list[int], column: int, rows: list[list[str]]) -> None:
        try:
            self.session.edit(
                _("Edit names and capacities"), with_entries(self.session.project, places, column, rows)
            )
        except Refusal as refused:
            self.session.refused.emit(refused.problem)

    def _set(self, key: str, value: Any) -> None:
        if (node := self._find(self._in_form)) is None:
            return
        others = [other.name for other in self.session.project.nodes if other is not node]
        if key == "name" and (not value or value in others):
            self.session.told.emit(_("Each point needs a name of its own."))
            self.invalidate()
            return
        changes = {key: value}
        if key == "supply_share":
            changes = {key: value / 100}
        elif key == "supplies":
            changes = {key: self._all_or(value)}
        elif key == "role":
            changes["position"] = None
        self.session.edit_node(_("Edit {name}", name=node.name), node.but(**changes))

    def _all_or(self, supplies: tuple[str, ...]) -> tuple[str, ...] | None:
        """A plant linked to every supply point is also linked to those imported later."""
        return None if set(supplies) >= set(self._names("supply")) else supplies

    def _add(self, role: Role) -> None:
        commit_typing()
        taken = {node.name for node in self.session.project.nodes}
        name = next(name for at in count(1) if (name := f"{_(ROLE_NAMES[role])} {at}") not in taken)
        node = Node(name=name, role=role)
        self.session.edit_node(_("Add a point"), node)
        self.session.pick(node.id)
        self.catch_up()
        self.view.start_renaming()

    def _delete(self) -> None:
        if (node := self.selected) is None:
            return
        question = _(
            "Delete {name} with its data and corrections? To leave it out but keep its data, exclude it.",
            name=node.name,
        )
        exclude, delete = _("Exclude"), _("Delete")
        answer = ask(self.view, question, exclude, delete, _("Cancel")) if node.records else delete
        if answer == delete:
            self.session.edit(_("Delete {name}", name=node.name), self.session.project.without_node(node.id))
        elif answer == exclude:
            self.session.edit_node(_("Edit {name}", name=node.name), node.but(included=False))

    def _move(self, key: str, x: float, y: float) -> None:
        if node := self._find(key):
            self.session.edit_node(_("Move {name}", name=node.name), node.but(position=(x, y)))

    def _arrange(self) -> None:
        project = self.session.project
        self.session.edit(_("Arrange"), project.but(nodes=tuple(n.but(position=None) for n in project.nodes)))

    def _link(self, supply_key: str, plant_key: str, linked: bool) -> None:
        """A link to a group is a link to each of its members."""
        cards, project, every = self.view.diagram.cards, self.session.project, self._names("supply")
        supplies, plants = (cards[key].members or (key,) for key in (supply_key, plant_key))

        def relinked(plant: Node) -> Node:
            before = every if plant.supplies is None else plant.supplies
            after = tuple(key for key in every if (linked if key in supplies else key in before))
            return plant.but(supplies=self._all_or(after))

        nodes = tuple(relinked(node) if node.id in plants else node for node in project.nodes)
        self.session.edit(_("Link") if linked else _("Unlink"), project.but(nodes=nodes))
