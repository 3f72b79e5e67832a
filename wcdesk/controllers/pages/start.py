"""The start page."""

from datetime import date

from wcdesk.controllers.pages.page import PageController
from wcdesk.controllers.preferences import recent_projects
from wcdesk.controllers.session import Session
from wcdesk.model.language import _, long_date
from wcdesk.reports.return_flow.forecast_date import date_notice
from wcdesk.views.pages.start import StartPage


class StartController(PageController):
    def __init__(self, session: Session) -> None:
        self.view = view = StartPage()
        super().__init__(session, view)
        view.import_button.clicked.connect(lambda: self.drop([]))
        view.open_button.clicked.connect(lambda: session.open_wanted.emit("choose"))
        view.example_button.clicked.connect(lambda: session.open_wanted.emit("example"))
        view.recent_chosen.connect(session.open_wanted)
        view.page_chosen.connect(session.page_wanted)

    def run(self) -> None:
        super().run()
        self.session.page_wanted.emit("forecast")

    def refresh(self) -> None:
        self.view.show_recent(recent_projects())
        latest = long_date(self.session.project.latest_discharge or date.min)
        if (as_of := self.session.project.as_of) is None:
            text = _(
                "wcdesk forecasts the coming week's discharge of your sewage plants from their daily records."
            )
        elif self.session.project.settings.as_of:
            text = date_notice(self.session.project) or _(
                "The forecast date is fixed at {day} in Edit › Settings.", day=long_date(as_of)
            )
        elif self.session.stale:
            text = _("The data runs to {day}. Press Run to bring the forecast up to date.", day=latest)
        else:
            text = _("The data runs to {day}, and the forecast uses all of it.", day=latest)
        self.view.show_conclusion(text)
