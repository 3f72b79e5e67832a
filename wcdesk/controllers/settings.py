"""Editing the study's settings. All that the dialog changes is one step of undo."""

from datetime import date
from typing import Any

from holidays import EntityLoader
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from wcdesk.analysis.calendar import holiday_names
from wcdesk.controllers.session import Session
from wcdesk.model.language import _
from wcdesk.model.problem import Refusal
from wcdesk.model.project import Project
from wcdesk.model.settings import FORECASTER_NAMES, SETTING_NAMES, Settings, Thresholds
from wcdesk.views.form import Check, Choice, Day, Field, Number
from wcdesk.views.settings_dialog import SettingsDialog


def edit_settings(session: Session, parent: QWidget) -> None:
    dialog = SettingsDialog(parent)
    editor = SettingsEditor(session.project, dialog)
    if dialog.exec():
        session.edit(_("Settings"), session.project.but(settings=editor.settings))
    dialog.deleteLater()


def _named(values: Settings | Thresholds, key: str) -> tuple[str, str, Any]:
    return key, _(SETTING_NAMES[key]), getattr(values, key)


def _general(settings: Settings, latest: date) -> list[Field]:
    replacing = _("This also removes real storm peaks. Left off, only clear faults are replaced.")
    flattering = _("The backtest was told the rain that then fell, so its scores flatter a real forecast.")
    return [
        Number(*_named(settings, "horizon"), low=1, high=21),
        Check("latest", _("Forecast from the latest data"), settings.as_of is None),
        Day("as_of", _(SETTING_NAMES["as_of"]), settings.as_of or latest),
        Number(*_named(settings, "instream_target"), 0.001, 1e5, 3, _("Not set")),
        Number(*_named(settings, "gauged_years"), high=100, decimals=1),
        Number(*_named(settings, "gauged_flow")),
        Check(*_named(settings, "replace_all_flags"), tip=replacing),
        Check(*_named(settings, "observed_rain"), tip=flattering),
    ]


def _verdicts(limits: Thresholds) -> list[Field]:
    return [
        Number(*_named(limits, "kge"), -10, 1, 2),
        Number(*_named(limits, "nrmse"), 0.01, 100, 2),
        Number(*_named(limits, "wmape"), 0.1, 1000, 1),
        Number(*_named(limits, "trend_wmape"), 0.1, 1000, 1),
        Number(*_named(limits, "trend_skill"), 0, 100, 1),
    ]


class SettingsEditor(QObject):
    def __init__(self, project: Project, dialog: SettingsDialog) -> None:
        super().__init__(dialog)
        self.settings, self.dialog = project.settings, dialog
        self.latest = project.latest_discharge or date.today()
        self.year, self.new_day = self.latest.year, self.latest
        self.first_year = min((n.raw.start.year for n in project.nodes if len(n.raw)), default=self.year)
        dialog.edited.connect(self._edit)
        dialog.holiday_ticked.connect(self._set_holiday)
        dialog.add_button.clicked.connect(self._add_holiday)
        dialog.defaults_button.clicked.connect(self._restore)
        self._show()

    def _show(self) -> None:
        settings, show = self.settings, self.dialog.show_fields
        show("general", _general(settings, self.latest))
        self.dialog.forms["general"].widgets["as_of"].setEnabled(settings.as_of is not None)
        show(
            "models", [Check(key, _(name), key in settings.models) for key, name in FORECASTER_NAMES.items()]
        )
        show("verdicts", _verdicts(settings.thresholds))
        own = (day.year for day in settings.added_holidays + settings.removed_holidays)
        years = {*range(self.first_year, max(self.latest, date.today()).year + 2), *own, self.year}
        countries = {code: code for code in sorted(EntityLoader.get_country_codes(include_aliases=False))}
        calendar: list[Field] = [
            Choice("country", _(SETTING_NAMES["country"]), settings.country.upper(), countries),
            Choice("year", _("Calendar year"), self.year, {year: str(year) for year in sorted(years)}),
        ]
        show("calendar", calendar)
        show("new_day", [Day("new_day", _("Date"), self.new_day)])
        self.dialog.show_holidays(self._holidays(settings.added_holidays), set(settings.removed_holidays))

    def _holidays(self, added: tuple[date, ...] = ()) -> dict[date, str]:
        """The shown year's, the removed ones too."""
        calendar = Settings(country=self.settings.country, added_holidays=added)
        try:
            return holiday_names(calendar, date(self.year, 1, 1), date(self.year, 12, 31))
        except Refusal as refused:
            self.dialog.warn(str(refused.problem))
            return {}

    def _edit(self, key: str, value: Any) -> None:
        settings = self.settings
        self.dialog.warn("")
        if key in ("year", "new_day"):
            setattr(self, key, value)
        elif key == "latest":
            self.settings = settings.but(as_of=None if value else self.latest)
        elif key in Thresholds.model_fields:
            self.settings = settings.but(thresholds=settings.thresholds.but(**{key: value}))
        elif key not in FORECASTER_NAMES:
            self.settings = settings.but(**{key: value})
        elif models := [name for name, ticked in self.dialog.forms["models"].values.items() if ticked]:
            self.settings = settings.but(models=models)
        else:
            self.dialog.warn(_("At least one model is needed."))
        self._show()

    def _set_holiday(self, day: date, holiday: bool) -> None:
        """Only what differs from the public calendar is kept."""
        added, removed = (
            set(self.settings.added_holidays) - {day},
            set(self.settings.removed_holidays) - {day},
        )
        if holiday != (day in self._holidays()):
            (added if holiday else removed).add(day)
        self.settings = self.settings.but(added_holidays=sorted(added), removed_holidays=sorted(removed))

    def _add_holiday(self) -> None:
        self.year = self.new_day.year
        self._set_holiday(self.new_day, True)
        self._show()
        self.dialog.holidays.setCurrentRow(
            list(self._holidays(self.settings.added_holidays)).index(self.new_day)
        )

    def _restore(self) -> None:
        """The calendar and the river's target are facts about the place, so they stay."""
        facts = ("country", "added_holidays", "removed_holidays", "instream_target")
        self.settings = Settings(**{name: getattr(self.settings, name) for name in facts})
        self._show()
