"""Everything that is measured: its unit, valid range, how it adds up over time and what a blank means."""

from dataclasses import dataclass
from math import inf
from typing import Literal, NamedTuple

import numpy as np

from wcdesk.model.language import N_, _
from wcdesk.model.value import Floats

FLOW_UNIT = N_("㎥/d")

# Wordings are patterns over a heading in lower case, with spaces for underscores and none within Korean.
WATER_QUALITY = (
    r"수질|농도|탁도|대장균|질소|총인|염소|산소|부유물질|유기탄소|전도도|[mμu]g/l"
    r"|(?<![a-z])(?:ph|c?bod|cod(?:mn|cr)?|toc|t?ss|mlss|do|t-?[np]|nh[34]|turbidity|chlorine|coliforms?)(?![a-z])"
)
_RAIN = r"강[수우](?!시|영향)|우량|(?<![a-z])(?:rain(?:fall)?|precip[a-z]*|prcp|sumrn)(?![a-z])"
_ABOUT_RAIN = r"유무|강도|확률|형태|9-9강수|intensity|probability"
_TEMPERATURE = r"기온|(?<![a-z])(?:air|avg|mean)?temp(?:erature)?(?![a-z])"
NOT_A_FLOW = (
    rf"{WATER_QUALITY}|{_RAIN}|{_TEMPERATURE}|수온|온도|수위|수심|압력|기압|습도|풍[속향]|적설|전[력압류]|배터리|약품"
    r"|먼지|(?<![a-z])(?:level|depth|pressure|humidity|wind|power|battery)(?![a-z])"
    r"|(?<![a-z\d])(?:pm ?(?:10|2\.?5)|so2|nox|o3)(?![a-z\d])"
)
_NOT_THE_MAIN_FLOW = (
    rf"{NOT_A_FLOW}|우수토실|월류|바이패스|슬러지|반송|재이용|반류수\W?포함|bypass|overflow|sludge"
)
_IN, _OUT = r"유입|원수|influent|inflow|inlet|raw", r"방류|처리수|effluent|discharge|outflow|outlet"


class Wording(NamedTuple):
    noun: str
    qualifier: str = ""
    """Must be there too, though it may stand in a title."""
    unless: str = "(?!)"


@dataclass(frozen=True)
class Quantity:
    name: str
    unit: str
    """Of a day's value."""
    low: float = 0
    high: float = inf
    over_time: Literal["sum", "mean"] = "mean"
    blank: Literal["missing", "zero"] = "missing"
    """With "zero", a daily or hourly file that writes no zeros leaves them blank."""
    sampled: bool = False
    """One sample stands for its day, where a continuous record would have to cover it."""
    wording: Wording | None = None
    """How headings name it. The first row that fits counts."""

    @property
    def is_flow(self) -> bool:
        return self.unit == FLOW_UNIT

    def valid(self, values: Floats) -> Floats:
        """With impossible readings, such as the code -99, blanked."""
        return np.where((self.low <= values) & (values <= self.high), values, np.nan)


def _flow(name: str, noun: str, qualifier: str = "") -> Quantity:
    return Quantity(name, FLOW_UNIT, over_time="sum", wording=Wording(noun, qualifier, _NOT_THE_MAIN_FLOW))


def _concentration(name: str, side: str, abbreviation: str, word: str) -> Quantity:
    noun = rf"(?<![a-z])(?:{abbreviation})(?![a-z])|{word}"
    return Quantity(name, "mg/L", sampled=True, wording=Wording(noun, side, "용존|반응조|포기조"))


QUANTITIES = {
    "discharge": _flow(N_("Discharge"), "방류|effluent|discharge|outflow"),
    # To a water plant, 유입량 is raw or drinking water.
    "influent": _flow(
        N_("Sewage influent"),
        "유입|influent|inflow",
        "하수|(?<!정수)처리[장시]|방류|[ie][nf]fluent|sewage|wastewater|wwtp",
    ),
    "supply": _flow(N_("Supply"), "공급|급수|송수|배수량|정수(?![장지])|상수(?!도사업)|supply|usage"),
    "rain": Quantity(
        N_("Rainfall"),
        "mm",
        high=2000,
        over_time="sum",
        blank="zero",
        wording=Wording(_RAIN, unless=_ABOUT_RAIN),
    ),
    "temperature": Quantity(
        N_("Air temperature"),
        "℃",
        low=-60,
        high=60,
        wording=Wording(_TEMPERATURE, unless=f"이슬점|지면|지중|water|dew|soil|{_IN}|{_OUT}"),
    ),
    "influent_bod": _concentration(N_("Influent BOD"), _IN, "c?bod", "생물?화학적산소"),
    "influent_cod": _concentration(N_("Influent COD"), _IN, "cod(?:mn|cr)?", "(?<![생물])화학적산소"),
    "influent_toc": _concentration(N_("Influent TOC"), _IN, "toc", "총유기탄소"),
    "influent_ss": _concentration(N_("Influent SS"), _IN, "t?ss", "부유물질"),
    "influent_tn": _concentration(N_("Influent T-N"), _IN, "t-?n", "총질소"),
    "influent_tp": _concentration(N_("Influent T-P"), _IN, "t-?p", "총인"),
    "effluent_bod": _concentration(N_("Effluent BOD"), _OUT, "c?bod", "생물?화학적산소"),
    "effluent_cod": _concentration(N_("Effluent COD"), _OUT, "cod(?:mn|cr)?", "(?<![생물])화학적산소"),
    "effluent_toc": _concentration(N_("Effluent TOC"), _OUT, "toc", "총유기탄소"),
    "effluent_ss": _concentration(N_("Effluent SS"), _OUT, "t?ss", "부유물질"),
    "effluent_tn": _concentration(N_("Effluent T-N"), _OUT, "t-?n", "총질소"),
    "effluent_tp": _concentration(N_("Effluent T-P"), _OUT, "t-?p", "총인"),
    "metered": Quantity(N_("Metered volume"), "㎥", over_time="sum"),
    "billed": Quantity(N_("Billed volume"), "㎥", over_time="sum"),
}


def quantity(key: str, unit: str = "") -> Quantity:
    """Whatever is not in the table goes by its name, in the unit that its file gave."""
    return QUANTITIES.get(key) or Quantity(key, unit, low=-inf, sampled=True)


def quantity_name(key: str) -> str:
    """One that is not in the table keeps the user's own words."""
    return _(QUANTITIES[key].name) if key in QUANTITIES else key
