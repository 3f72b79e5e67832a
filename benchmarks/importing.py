"""Importing ten years of 100 plants, and ten times the cells, in each main layout; and refusing too much."""

import csv
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

import numpy as np
from openpyxl import Workbook

from benchmarks.timing import show, timed
from wcdesk.model.node import Role
from wcdesk.model.problem import Refusal
from wcdesk.model.project import Project
from wcdesk.storage.importing.records.arrival import import_files

DAYS = [date(2015, 1, 1) + timedelta(day) for day in range(3653)]
Rows = Iterable[list[object]]


def wide(names: list[str], flows: np.ndarray) -> Iterator[list[object]]:
    yield ["날짜", *names]
    yield from ([day, *row.tolist()] for day, row in zip(DAYS, flows, strict=True))


def long(names: list[str], flows: np.ndarray) -> Iterator[list[object]]:
    yield ["처리장명", "일자", "값"]
    for day, row in zip(DAYS, flows, strict=True):
        yield from ([name, f"{day:%Y%m%d}", flow] for name, flow in zip(names, row.tolist(), strict=True))


def save_csv(rows: Rows, path: Path) -> None:
    with path.open("w", encoding="cp949", newline="") as file:
        csv.writer(file).writerows(rows)


def save_xlsx(rows: Rows, path: Path) -> None:
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(path)


def save_months(rows: Rows, folder: Path) -> None:
    (_date, *names), *days = rows
    months: dict[str, list[list[object]]] = {}
    for day, *flows in days:
        months.setdefault(f"{day:%Y-%m}", [["일", *names]]).append([f"{day:%d}", *flows])
    folder.mkdir()
    for month, table in months.items():
        save_csv(table, folder / f"월보 {month}.csv")


def measure(name: str, action: Callable[[], object]) -> None:
    start = time.process_time()
    with timed(name), suppress(Refusal):
        action()
    show("  processor time", f"{time.process_time() - start:8.2f} s")


def measure_import(name: str, path: Path, names: list[str]) -> None:
    roles: dict[str, Role] = dict.fromkeys(names, "discharge")
    imported = []
    measure(name, lambda: imported.append(import_files(Project(), [path], roles)))
    assert imported[0].added == len(names) * len(DAYS)


def measure_weeks(names: list[str], scratch: Path) -> None:
    """One more week of steady flows, and one in which all of them rise by 80%."""
    sizes = np.random.default_rng(0).lognormal(8, 1, len(names))
    flows = (sizes * np.random.default_rng(1).lognormal(0, 0.05, (len(DAYS), len(names)))).round(1)
    heading, *rows = wide(names, flows)
    save_csv([heading, *rows[-400:-7]], path := scratch / "weekly.csv")
    project = import_files(Project(), [path], dict.fromkeys(names, "discharge")).project
    for kind, rise in (("a usual", 1), ("a storm", 1.8)):
        save_csv([heading, *list(wide(names, flows * rise))[-7:]], path)
        measure(f"add {kind} week of {len(names)} plants", lambda: import_files(project, [path]))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        with (
            zipfile.ZipFile(bomb := Path(scratch) / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as archive,
            archive.open("xl/worksheets/sheet1.xml", "w") as part,
        ):
            for _megabyte in range(700):
                part.write(bytes(2**20))
        measure("refuse a workbook that unpacks to 700 MB", lambda: import_files(Project(), [bomb]))
        (commas := Path(scratch) / "commas.csv").write_bytes(b"1," * 21_000_000)
        measure("refuse a CSV of 21 million cells", lambda: import_files(Project(), [commas]))
        for plants in (100, 1000):
            names = [f"처리장{number:04}호" for number in range(plants)]
            flows = np.random.default_rng(0).lognormal(8, 0.5, (len(DAYS), plants)).round(1)
            measure_weeks(names, Path(scratch))
            for kind, layout, save, file in (
                ("wide CSV", wide, save_csv, "wide.csv"),
                ("wide xlsx", wide, save_xlsx, "wide.xlsx"),
                ("long CSV", long, save_csv, "long.csv"),
                ("120 monthly CSV files", wide, save_months, f"months{plants}"),
            ):
                save(layout(names, flows), path := Path(scratch) / file)
                measure_import(f"import 10 years of {plants} plants, {kind}", path, names)


if __name__ == "__main__":
    main()
