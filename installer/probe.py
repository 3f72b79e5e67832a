"""Checks that run on the installed Python: `probe.py NAME ARGUMENT...`. A failure ends with a traceback."""

import ctypes
import sys
from importlib import import_module
from pathlib import Path


def libraries(neural: str) -> None:
    """Use what the example does not reach, in case the build has pruned a file that it needs."""
    import lightgbm
    import numpy as np
    import pyproj

    import wcdesk
    from wcdesk.analysis.stats.neural import available, train
    from wcdesk.model.language import system_language

    package = Path(wcdesk.__file__).parent
    for source in package.rglob("*.py"):
        name = ".".join(source.relative_to(package.parent).with_suffix("").parts)
        try:
            import_module(name.removesuffix(".__init__"))
        except ModuleNotFoundError as error:
            if error.name != "torch":
                raise
    assert system_language() == "ko"
    # The origin of Korea's unified grid, by its definition.
    origin = pyproj.Transformer.from_crs(4326, 5179, always_xy=True).transform(127.5, 38)
    assert np.allclose(origin, (1e6, 2e6)), origin

    x = np.random.default_rng(0).normal(size=(400, 2))
    y = x[:, :1] - x[:, 1:]
    trees = lightgbm.train({"verbose": -1, "num_threads": 2}, lightgbm.Dataset(x, y[:, 0]))
    assert np.std(trees.predict(x) - y[:, 0]) < 0.4
    assert available() == (neural == "True")
    if available():
        import torch

        network = train(lambda: torch.nn.Linear(2, 1), (x, y), (x, y), seed=0, epochs=200, rate=0.05)
        assert np.std(network.predict(x) - y) < 0.4


def workbook(project: str) -> None:
    from wcdesk.storage.project.project_file import load, read, save

    file, copy = load(Path(project)), Path(project).with_name("프로젝트 사본.xlsx")
    save(file, copy)
    save(file, copy)
    assert read(copy) == (file, ())
    # Python holds a file as Excel does: others may not replace it.
    with copy.open("rb"):
        try:
            save(file, copy)
        except OSError as error:
            from wcdesk.storage.trouble import problem_of

            trouble = problem_of(error)
            assert trouble and trouble.code == "locked", error
        else:
            raise AssertionError("an open file was replaced")
    assert read(copy) == (file, ())


def remembered(project: str) -> None:
    from wcdesk.controllers.preferences import preferences, recent_projects

    assert recent_projects() == [Path(project)], recent_projects()
    assert preferences().value("geometry")


def without_console(folder: str) -> None:
    from wcdesk.commands.main import main

    assert sys.stdout is None and sys.stderr is None
    sys.argv[1:] = ["example", folder, "--no-window"]
    main()


def close(title: str) -> None:
    windows, wm_close = ctypes.windll.user32, 0x10  # type: ignore[attr-defined]
    window = windows.FindWindowW(None, title)
    assert window, title
    windows.PostMessageW(window, wm_close, 0, 0)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
