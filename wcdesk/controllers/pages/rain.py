"""The rain outlook, typed a day at a time or pasted whole."""

from datetime import date

from PySide6.QtCore import Signal

from wcdesk.controllers.session import Session
from wcdesk.model.language import _, short_date
from wcdesk.model.problem import Problem, Refusal
from wcdesk.model.rain_entry import dated_rain_text, overlaid, parse_outlook, rain_text
from wcdesk.views.form import Form, Words
from wcdesk.views.widgets import commit_typing


class RainEntry(Form):
    """What cannot be read stays in its box, to be put right, and never reaches the project."""

    mistaken = Signal()
    """`mistakes` has changed."""

    def __init__(self, session: Session, across: bool = False) -> None:
        super().__init__(across=across)
        self.session = session
        self._unread: dict[date, tuple[str, Problem]] = {}
        self.edited.connect(self._enter)
        session.replaced.connect(self._forget)

    @property
    def mistakes(self) -> list[Problem]:
        return [problem for text, problem in self._unread.values()]

    def show_days(self) -> None:
        """Each box shows how its entry was understood."""
        days = self.session.project.unmeasured_rain_days
        self._unread = {day: entry for day, entry in self._unread.items() if day in days}
        texts = {}
        for entry in self.session.project.assumptions.rain:
            texts[entry.day] = rain_text(entry)
            if entry.days > 1:
                texts |= dict.fromkeys(entry.dates[1:], _("(in that total)"))
                amount = rain_text(entry).removesuffix(" mm")
                texts[entry.day] = _("{rain} over {count} days", rain=amount, count=entry.days)
        texts |= {day: text for day, (text, problem) in self._unread.items()}
        self.show_fields([Words(str(day), short_date(day), texts.get(day, ""), _("Unknown")) for day in days])

    def commit(self) -> bool:
        """Take what is being typed. If an entry cannot be read, select it and give False."""
        commit_typing()
        if self._unread:
            box = self.widgets[str(min(self._unread))]
            box.setFocus()
            box.selectAll()
        return not self._unread

    def _forget(self) -> None:
        self._unread = {}

    def _enter(self, key: str, text: str) -> None:
        day, project = date.fromisoformat(key), self.session.project
        self._unread.pop(day, None)
        try:
            entries = parse_outlook(text, day, project.outlook_days)
        except Refusal as refused:
            self._unread[day] = text, refused.problem
        else:
            rain = overlaid(project.assumptions.rain, entries, cleared=[] if entries else [day])
            self.session.edit(_("Rain outlook"), project.but(assumptions=project.assumptions.but(rain=rain)))
            if entries:
                self.session.told.emit(_("Read as: {rain}", rain=", ".join(map(dated_rain_text, entries))))
        self.mistaken.emit()
