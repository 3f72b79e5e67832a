"""From the files and column names of `wcdesk bod` to a project and its settings."""

import tempfile
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path

import pandas as pd

from wcdesk.analysis.bod.log import sampled_plants
from wcdesk.commands.inputs import opened
from wcdesk.commands.shared import warn
from wcdesk.model.language import N_
from wcdesk.model.node import Node
from wcdesk.model.problem import Problem, Refusal, problem, refusal
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.quantities import QUANTITIES, quantity_name
from wcdesk.storage.importing.cells.words import bare, folded, near_names
from wcdesk.storage.importing.layout.plain_table import read_table
from wcdesk.storage.importing.layout.skips import doubtful
from wcdesk.storage.importing.records.kinds import LABORATORY

FIRST_ROW_DAY = date(2000, 1, 1)


def opened_log(paths: Sequence[Path]) -> tuple[ProjectFile, list[Problem]]:
    """With a note for the report if a table without dates was given some."""
    try:
        return opened(paths, expected=LABORATORY), []
    except Refusal as refused:
        if refused.problem.code != "no-dates" or len(paths) > 1 or not paths[0].is_file():
            raise
    table = read_table(paths[0])
    message = N_("The table has no dates, so its rows stand for consecutive days from {day}, oldest first.")
    note = problem("bod-undated", message, day=FIRST_ROW_DAY)
    numbers = pd.DataFrame({name: table.numbers(name) for name in table.headings}).dropna(axis=1, how="all")
    warn([note, *doubtful(table.skipped), *(found for name in numbers for found in table.unreadable(name))])
    with tempfile.TemporaryDirectory() as folder:
        dated = Path(folder) / f"{paths[0].stem}.csv"
        numbers.set_axis(pd.date_range(FIRST_ROW_DAY, periods=len(table), name="date")).to_csv(dated)
        return opened([dated], expected=LABORATORY), [note]


def _columns(project: Project, plants: list[Node], name: str) -> dict[str, str]:
    """By node id, the quantity with this heading: exactly, in any case and spacing, or without its unit."""
    nodes = {plant.id: plant for plant in plants}
    known = [
        (
            nodes[m.node],
            m.quantity or nodes[m.node].role,
            m.source.facility or m.source.sheet,
            m.source.heading,
        )
        for m in project.mappings
        if m.node in nodes
    ]
    known += [(n, key, "", text) for n in plants for key in n.records for text in (key, quantity_name(key))]
    known.sort(key=lambda column: column[1] not in QUANTITIES)  # BOD(mg/L) before BOD(kg/d).
    for form in (str, folded, bare):
        found = {
            node.id: key
            for node, key, place, text in reversed(known)
            if form(name) in map(form, (text or place, f"{place} / {text}", f"{node.name} / {text}"))
        }
        if found:
            return found
    names = list(dict.fromkeys(text for _node, _key, _place, text in known))
    message = N_("There is no column named {name}. The table has: {names}")
    raise refusal("no-column", message, name=name, names=near_names(name, names))


def configured(
    file: ProjectFile,
    plant: str,
    columns: dict[str, str],
    inputs: Sequence[str],
    limits: dict[str, float],
    given: Mapping[str, object],
) -> ProjectFile:
    """With the options laid over the settings, and only the plants that they name."""
    project, study = file.project, file.project.bod
    plants = [node for node in project.nodes if node.others] if columns["target"] else sampled_plants(project)
    if not plants:
        raise refusal("bod-no-target", N_("There are no BOD results. Name their column with --target."))
    if plant and plant not in (names := [node.name for node in plants]):
        message = N_("Nothing is named {name}. Similar names: {names}")
        raise refusal("no-name", message, name=plant, names=near_names(plant, names))
    plants = [node for node in plants if plant in ("", node.name)]
    named = {field: _columns(project, plants, name) for field, name in columns.items() if name}
    plants = [node for node in plants if "target" not in named or node.id in named["target"]]
    chosen = [_columns(project, plants, name) for name in inputs]
    limited = [(_columns(project, plants, name), limit) for name, limit in limits.items()]
    for node in plants:
        changes = dict(given) | {field: keys.get(node.id) for field, keys in named.items()}
        changes["inputs"] = [keys[node.id] for keys in chosen if node.id in keys] if inputs else None
        own = {keys[node.id]: limit for keys, limit in limited if node.id in keys}
        changes["limits"] = study.settings_of(node.id).limits | own
        study = study.with_settings(node.id, **{k: v for k, v in changes.items() if v is not None})
    others = {node.id for node in sampled_plants(project)} - {node.id for node in plants}
    nodes = [node for node in project.nodes if node.id not in others]
    return file.but(project=project.but(nodes=nodes, bod=study))
