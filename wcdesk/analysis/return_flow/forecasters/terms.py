"""The names under which coefficients and importances are shown."""

from wcdesk.model.language import N_

OWN_PAST = N_("Own discharge {lag} d earlier")
DRIVER = N_("{node}, lag {lag} d")
DECAY = N_("{node}, daily decay")
HOLIDAY = N_("Holiday")
FESTIVAL = N_("Seollal or Chuseok")
WEEKDAYS = (
    N_("Monday"),
    N_("Tuesday"),
    N_("Wednesday"),
    N_("Thursday"),
    N_("Friday"),
    N_("Saturday"),
    N_("Sunday"),
)
NOISE = (N_("AR({lag})"), N_("MA({lag})"), N_("Weekly AR({lag})"), N_("Weekly MA({lag})"))
