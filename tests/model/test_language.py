import re
from datetime import date
from pathlib import Path
from string import Formatter

from babel.messages.extract import extract_from_dir

import wcdesk
from wcdesk.model.language import korean, long_date, set_language


def messages():
    found = extract_from_dir(Path(wcdesk.__file__).parent, keywords={"_": None, "N_": None})
    return {message: f"{file}:{line}" for file, line, message, *_ in found}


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
