"""What is remembered between starts: the language, the window's place and the recent projects."""

from pathlib import Path

from platformdirs import user_config_path
from PySide6.QtCore import QSettings

MAX_RECENT = 8


def preferences() -> QSettings:
    path = user_config_path("wcdesk", appauthor=False) / "window.ini"
    return QSettings(str(path), QSettings.Format.IniFormat)


def recent_projects() -> list[Path]:
    return [Path(name) for name in str(preferences().value("recent", "")).splitlines()]


def remember_project(path: Path) -> None:
    paths = [path] + [other for other in recent_projects() if other != path]
    preferences().setValue("recent", "\n".join(map(str, paths[:MAX_RECENT])))
