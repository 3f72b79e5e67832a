"""A forecast date that was set outside the data, which would otherwise look like missing data."""

from wcdesk.model.language import _, long_date
from wcdesk.model.project import Project


def date_notice(project: Project) -> str:
    """Empty unless the date in the settings is before or after all the discharge records."""
    if (day := project.settings.as_of) is None or (last := project.latest_discharge) is None:
        return ""
    first = min(plant.series.start for plant in project.included("discharge") if len(plant.series))
    if first <= day <= last:
        return ""
    return _(
        "The forecast date, {day}, is outside the data ({first} ~ {last}). "
        "Change it in Edit › Settings, or tick “Forecast from the latest data” there.",
        day=long_date(day),
        first=long_date(first),
        last=long_date(last),
    )
