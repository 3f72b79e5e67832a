"""The forecast page: the forecast at the left, and what it assumes at the right."""

from PySide6.QtWidgets import QWidget

from wcdesk.model.language import _
from wcdesk.views.form import Form
from wcdesk.views.pages.tabbed import TabbedPage
from wcdesk.views.widgets import button, column, label, side_panel


class ForecastPage(TabbedPage):
    def __init__(self, rain_entry: QWidget) -> None:
        tabs = {
            "days": _("Coming days"),
            "scenarios": _("Scenarios"),
            "reasons": _("Reasons"),
        }
        super().__init__(_("Forecast"), tabs)
        self.rain_hint = label("", "note")
        self.what_if = Form()
        self.what_if_heading = label(_("What if a supply changes?"), "subheading")
        self.apply_button = button(_("Apply to the forecast"), self.run_wanted.emit, "primary")
        rain = label(_("Rain outlook"), "subheading"), self.rain_hint, rain_entry
        assumptions = column(*rain, self.what_if_heading, self.what_if, None, spacing=4)
        # At the foot, where a banner that appears between press and release cannot move it.
        self.across.addLayout(column(side_panel(assumptions, 240), self.apply_button))

    @property
    def chart_height(self) -> float:
        """In usual charts: what the window has left over a week's table."""
        return min(max((self.window().height() - 490) / 290, 0.7), 1.3)


def rain_hint() -> str:
    return _("12, 5~20, 60%, 0 for dry, or paste the weather service's words.")
