"""What can be checked without Wine. `python -m installer.smoke` does the rest."""

import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from installer.build import removal_script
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
