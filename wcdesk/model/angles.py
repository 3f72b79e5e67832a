"""Longitudes and latitudes as people write them."""

import math
import re
import unicodedata

_NUMBER = r"(\d{1,3}(?:\.\d+)?)"
_MARK = r"(?:[\s°˚º̊o도분초dms'′’‘`´\"″”“〃:_-]|deg|min|sec)"
_ANGLE = re.compile(
    rf"([-+−]?) ?{_NUMBER}(?:{_MARK}+{_NUMBER}(?:{_MARK}+{_NUMBER})?)?{_MARK}*", re.IGNORECASE
)
_SIDE = re.compile(r"^(?:[NSEWnsew]|[동서]경|[남북]위)|(?:[NEWnew]|[동서]경|[남북]위)$")
_DOTTED = re.compile(r"^(\d+)\.(\d\d?)\.(?=\d)")
_NEGATIVE_SIDES = "s", "w", "서경", "남위"


def degrees_of(text: str) -> float:
    """From `127.02`, `127°01′12.3″E`, `동경 127도 1분 12초`, `127-01-12.3` and the like; else NaN."""
    text, side = unicodedata.normalize("NFKC", text).strip(" '"), ""
    if found := _SIDE.search(text):
        side, text = found[0].lower(), text[: found.start()] + text[found.end() :]
    elif text[-1:] in ("s", "S") and not re.search(r"m[\d. ]+s$", text, re.IGNORECASE):
        side, text = "s", text[:-1]  # South, unless it is the s of `37d33m15s`.
    if not (found := _ANGLE.fullmatch(_DOTTED.sub(r"\1 \2 ", text.strip()))):
        return math.nan
    parts = [float(part) for part in found.groups()[1:] if part]
    if any(part % 1 for part in parts[:-1]) or any(part > 60 for part in parts[1:]):
        return math.nan
    size = sum(part / 60**place for place, part in enumerate(parts))
    return -size if found[1] in ("-", "−") or side in _NEGATIVE_SIDES else size


def location_of(text: str) -> tuple[float, float] | None:
    """Longitude and latitude. Map websites give the latitude first, which in Korea is unmistakable."""
    words = text.split(",") if "," in text else text.split()
    angles = list(map(degrees_of, words))
    if len(angles) != 2:
        return None
    longitude, latitude = angles[::-1] if abs(angles[1]) > 90 else angles
    return (longitude, latitude) if abs(longitude) <= 180 and abs(latitude) <= 90 else None
