import ast
import re
from datetime import date
from functools import cache
from pathlib import Path
from string import Formatter

import wcdesk
from wcdesk.model.language import korean, long_date, set_language


@cache
def messages():
    return {
        call.args[0].value: f"{path.name}:{call.lineno}"
        for path in Path(wcdesk.__file__).parent.rglob("*.py")
        for call in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(call, ast.Call) and getattr(call.func, "id", "") in ("_", "N_")
        if isinstance(call.args[0], ast.Constant)
    }


def fields(text):
    return {(name, spec) for _, name, spec, _ in Formatter().parse(text) if name}


def test_no_string_is_untranslated():
    missing = {text: place for text, place in messages().items() if not korean().get(text)}
    assert not missing


def test_the_catalogue_holds_nothing_unused():
    assert not set(korean()) - set(messages())


def test_translations_are_korean_and_keep_their_fields():
    for english, translated in korean().items():
        assert fields(translated) == fields(english), english
        assert re.search("[가-힣]", translated) or len(english.split()) < 4, english


def test_dates_are_written_as_offices_write_them():
    set_language("ko")
    assert long_date(date(2027, 1, 4)) == "2027. 1. 4.(월)"
