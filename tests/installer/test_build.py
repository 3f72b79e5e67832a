"""What can be checked without Wine. `python -m installer.smoke` does the rest."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from installer.build import removal_script
from installer.notices import TEXTS, notices
from installer.payload import ROOT, pins


def test_the_pins_satisfy_the_declared_dependencies():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for declared, file in [
        (project["dependencies"], "requirements.txt"),
        (project["optional-dependencies"]["neural"], "requirements-neural.txt"),
    ]:
        pinned = dict(line.split("==") for line in pins(file))
        for requirement in map(Requirement, declared):
            assert pinned[canonicalize_name(requirement.name)] in requirement.specifier


def test_removal_names_each_file_and_empties_no_folder(tmp_path):
    (tmp_path / "a" / "b").mkdir(parents=True)
    (tmp_path / "a" / "b" / "$x.py").touch()
    assert removal_script(tmp_path) == [
        r'Delete "$INSTDIR\a\b\$$x.py"',
        r'Delete "$INSTDIR\a\b\__pycache__\*.pyc*"',
        r'RMDir "$INSTDIR\a\b\__pycache__"',
        r'RMDir "$INSTDIR\a\b"',
        r'RMDir "$INSTDIR\a"',
    ]


def test_a_bundled_library_brings_its_licence():
    text = notices({}, [Path("pyproj.libs/libcurl-50d4.dll"), Path("pyproj/_crs.pyd")])
    assert "Daniel Stenberg" in text and "Sam Leffler" not in text


@pytest.mark.parametrize(
    ("own", "file", "named"),
    [
        ({}, "pyproj.libs/libwebp-50d4.dll", "libwebp"),
        ({}, "DLLs/libbz2.dll", "bzip2"),
        ({"a-wheel": []}, "a/b.py", "a-wheel"),
    ],
)
def test_a_library_without_a_licence_stops_the_build(own, file, named):
    with pytest.raises(SystemExit, match=named):
        notices(own, [Path(file)])


def test_the_notices_of_qt_are_those_of_the_pinned_series():
    version = dict(line.split("==") for line in pins("requirements.txt"))["pyside6-essentials"]
    source = (TEXTS / "qt.txt").read_text(encoding="utf-8").splitlines()[0]
    assert f"qtbase-everywhere-src-{version.rpartition('.')[0]}." in source
