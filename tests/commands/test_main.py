import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from wcdesk.commands.main import COMMANDS, command


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_korean_help(name):
    # In a process of its own, because options take their language when they are imported.
    words = [sys.executable, "-m", "wcdesk", name, "--help", "--lang", "ko"]
    assert "니다" in subprocess.check_output(words, encoding="utf-8", cwd=Path(__file__).parents[2])


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["forcast", "a.csv"], "forecast"), (["forecast", "a.csv"], "--out"), (["read", "--x"], "--x")],
)
def test_a_wrong_command_line_gets_one_message(wcdesk, words, cause):
    done = wcdesk(*words)
    assert (done.exit_code, len(done.stderr.splitlines())) == (2, 1)
    assert cause in done.stderr


def test_the_language_is_the_systems_by_default():
    done = CliRunner().invoke(command, ["read", "absent.csv"], env={"LC_ALL": "ko_KR.UTF-8"})
    assert "파일" in done.stderr
