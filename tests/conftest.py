import os

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from wcdesk.commands.main import command
from wcdesk.model.language import set_language
from wcdesk.workers.cores import one_thread_a_process

os.environ["QT_QPA_PLATFORM"] = "offscreen"
one_thread_a_process()

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=30,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_user(tmp_path_factory, monkeypatch):
    """Every test starts in English, with user folders of its own."""
    home = tmp_path_factory.mktemp("home")
    for kind in ("CONFIG", "DATA", "STATE", "CACHE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    set_language("en")


@pytest.fixture
def wcdesk():
    """Run the command line in this process."""

    def run(*words, lang="en"):
        return CliRunner().invoke(command, [*map(str, words), "--lang", lang], catch_exceptions=False)

    return run
