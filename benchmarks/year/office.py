"""The officer at the command line, who rings the plant about whatever is held and so learns the truth."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from click.testing import CliRunner

from benchmarks.year.county import TP_LIMIT, TYPHOON_MM
from benchmarks.year.evidence import Evidence, as_series, records_of, text_of
from benchmarks.year.post import Post
from wcdesk.commands.main import command
from wcdesk.model.imports import Held, Verdict
from wcdesk.model.project import Project, ProjectFile
from wcdesk.storage.project.project_file import load, save


@dataclass
class Office:
    post: Post
    root: Path
    week: int
    answers: list[str]
    """What has been said to each held file."""

    @property
    def has_moved(self) -> bool:
        return self.week >= self.post.script.handover

    @property
    def folder(self) -> Path:
        return self.root / ("새 PC" if self.has_moved else "하수도팀")

    @property
    def inbox(self) -> Path:
        return self.folder / "받은 자료"

    @property
    def project(self) -> Path:
        """The new officer starts from the workbook."""
        return self.folder / ("인계.xlsx" if self.has_moved else "가람군.json")

    @property
    def out(self) -> Path:
        """What each week printed is kept."""
        return self.root / "printed" / f"{self.week:02}"

    def run(self, *words: object) -> str:
        """What the command says on standard error."""
        done = CliRunner().invoke(command, [*map(str, words), "--lang", "en"], catch_exceptions=False)
        if done.exit_code:
            raise RuntimeError(f"wcdesk {words[0]} refused in week {self.week}: {done.stderr}")
        return done.stderr

    def receive(self) -> None:
        script = self.post.script
        if self.week == script.handover:
            before = Office(self.post, self.root, self.week - 1, self.answers)
            shutil.copytree(before.inbox, self.inbox, copy_function=shutil.copy, dirs_exist_ok=True)
            save(load(before.project), self.project)
        self.inbox.mkdir(parents=True, exist_ok=True)
        self.post.deliver(self.week, self.inbox)
        if self.week == 0:
            self.run("imports", self.project, self.inbox)
            self._enter_settings()

    def _enter_settings(self) -> None:
        """What is typed in the window: capacities, the effluent limit and the choice of models."""
        file, county = load(self.project), self.post.county
        project = file.project
        for node in project.nodes:
            project = project.with_node(node.but(capacity=county.capacities.get(node.name)))
            if node.name in county.laboratory:
                project = project.but(
                    bod=project.bod.with_settings(node.id, limits={"effluent_tp": TP_LIMIT})
                )
        project = project.but(settings=project.settings.but(models=("auto",)))  # The one that is signed.
        project = project.but(meters=project.meters.but(method="usual"))  # The quickest, as no hour is lost.
        save(file.but(project=project), self.project)

    @property
    def outlook(self) -> dict[pd.Timestamp, str]:
        """Only the typhoon is announced."""
        if self.week + 1 != self.post.script.typhoon:
            return {}
        days = self.post.script.reported_in(self.week + 1)
        return dict(zip(days, ["0", "0", *(f"{mm - 30}~{mm + 30}" for mm in TYPHOON_MM), "0"], strict=False))

    def forecast(self, *options: str) -> tuple[Evidence, str]:
        outlook = [f"--outlook={day:%Y-%m-%d}={rain}" for day, rain in self.outlook.items()]
        out = self.folder / "결과"
        said = self.run("forecast", self.project, self.inbox, *outlook, *options, "--out", out)
        file = load(self.project)
        self.out.mkdir(parents=True, exist_ok=True)
        printed = shutil.copy(out / "report.pdf", self.out / f"report-{file.issued[-1].number}.pdf")
        return Evidence(self.week, file, text_of(printed), pd.read_csv(out / "forecast.csv")), said

    def settle(self, file: ProjectFile, said: str) -> bool:
        """Do what the run has asked for. Whether there was anything."""
        project, county = file.project, self.post.county
        answers = [(n, project.node(held.node).name, self.verdict(project, held)) for n, held in project.held]
        for number, point, verdict in dict.fromkeys(answers):
            self.run("imports", self.project, f"--{verdict}", number, "--point", point)
        if is_new := county.plants[-1] in said and county.plants[-1] not in records_of(project):
            self.run("imports", self.project, max(self.inbox.glob("마을하수도 동부*")))
            self._enter_settings()
        return bool(project.held) or is_new

    def verdict(self, project: Project, held: Held) -> Verdict:
        self.answers.append(verdict := self._verdict(project, held))
        return verdict

    def _verdict(self, project: Project, held: Held) -> Verdict:
        sent, name = self.post.daily(self.week), project.node(held.node).name

        def is_right(values: pd.Series) -> bool:
            right = self.post.county.influent if held.quantity else sent
            return np.allclose(values, right[name].reindex(values.index), rtol=1e-3)

        if is_right(as_series(held.waiting)):
            steps = {self.post.county.plants[e.plant] for e in self.post.script.events if e.kind == "step"}
            return "lasting" if name in steps and held.step else "accept"
        if held.remedy and held.remedy.node == held.node and is_right(as_series(held.remedied)):
            return "remedy"
        return "discard"

    def month_end(self) -> None:
        for name in ("summary", "fill", "monthly"):
            self.run(name, self.project, "--out", self.out / name)
