import pytest
from click.testing import CliRunner

from wcdesk.commands.main import COMMANDS, command


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_korean_help(wcdesk, name):
    done = wcdesk(name, "--help", lang="ko")
    assert done.exit_code == 0
    assert "니다" in done.stdout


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
