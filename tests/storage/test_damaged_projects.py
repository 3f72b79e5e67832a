"""Whatever has happened to a project file, opening it ends in a project or in a refusal."""

import io
import json
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.storage.samples import Sampler, small_county
from wcdesk.model.problem import Refusal
from wcdesk.storage.project import project_json
from wcdesk.storage.project.project_file import load, read, save

ODD_VALUES = [
    None,
    True,
    -1,
    10**400,
    1e308,
    "",
    "0001-01-01",
    "9999-12-31",
    "{x}",
    "\ud800",
    [],
    {},
    [[1], 2],
]
ODD_VALUES += [[{}], [10**400], float("nan"), [[[1.5]]], "12"]


def places(plain, path=()):
    children = (
        plain.items() if isinstance(plain, dict) else enumerate(plain) if isinstance(plain, list) else ()
    )
    for key, child in children:
        yield (*path, key)
        yield from places(child, (*path, key))


def changed(document, path, value):
    plain = holder = json.loads(document)
    for key in path[:-1]:
        holder = holder[key]
    if value is ...:
        del holder[path[-1]]
    else:
        holder[path[-1]] = value
    return json.dumps(plain).encode()


def opens_or_is_refused(path, content):
    """What opens must also be fit to save again."""
    path.write_bytes(content)
    try:
        file, notes = read(path)
    except Refusal as refused:
        assert path.name in str(refused.problem)
    else:
        assert all(map(str, notes))
        save(file, path.with_name("again.xlsx"), keep_previous=False)
    assert path.read_bytes() == content


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("damaged")
    save(Sampler().file(), folder / "whole.json")
    save(small_county(), folder / "whole.xlsx")
    return folder


@settings(max_examples=120)
@given(random=st.randoms(use_true_random=True))
def test_any_field_may_be_wrong(folder, random):
    document = (folder / "whole.json").read_bytes()
    path = random.choice(list(places(json.loads(document))))
    opens_or_is_refused(folder / "a.json", changed(document, path, random.choice([..., *ODD_VALUES])))


def garbled(content, random):
    start = random.randrange(len(content))
    noise = random.choice([b"", b"9", b"99999", b"-", b"\0" * 50, random.randbytes(3)])
    return content[:start] + noise + content[start + random.choice([0, 1, len(noise), 40, len(content)]) :]


@pytest.mark.parametrize("suffix", ["json", "xlsx"])
@given(random=st.randoms(use_true_random=True))
def test_any_bytes_may_be_wrong(folder, suffix, random):
    opens_or_is_refused(folder / f"a.{suffix}", garbled((folder / f"whole.{suffix}").read_bytes(), random))


@settings(max_examples=60)
@given(random=st.randoms(use_true_random=True))
def test_any_part_of_a_workbook_may_be_wrong(folder, random):
    packed = io.BytesIO()
    with zipfile.ZipFile(folder / "whole.xlsx") as whole, zipfile.ZipFile(packed, "w") as broken:
        victim = random.choice(whole.namelist())
        for name in whole.namelist():
            broken.writestr(name, garbled(whole.read(name), random) if name == victim else whole.read(name))
    opens_or_is_refused(folder / "a.xlsx", packed.getvalue())


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        (("version",), "1", "version"),
        (("results",), ..., "results"),
        (("project", "settings", "horizon"), 0, "project.settings.horizon"),
        (("project", "nodes", 1, "id"), "p", "project.nodes.id"),
        (("project", "nodes", 0, "raw", "start"), "9999-12-31", "9999-12-31"),
        (("project", "nodes", 0, "raw", "values"), [10**400], "too large"),
        (("project", "nodes", 0, "corrections", 0, "day"), "0001-01-01", "0001-01-01"),
        (("project", "name"), "\ud800", "surrogate"),
    ],
)
def test_the_refusal_names_the_cause(path, value, cause):
    with pytest.raises(Refusal) as refused:
        project_json.decode(changed(b"".join(project_json.encode(small_county())), path, value))
    assert refused.value.problem.code == "damaged"
    assert cause in str(refused.value.problem)


@pytest.mark.parametrize("content", [b"", b"[" * 100_000, b"\0" * 4096, b"[1]", b'{"a": 1}'])
def test_other_content_is_refused(tmp_path, content):
    (tmp_path / "a.json").write_bytes(content)
    with pytest.raises(Refusal):
        load(tmp_path / "a.json")


@pytest.mark.parametrize("name", ["a.json", "a.xlsx"])
def test_the_size_limit_holds_for_what_is_unpacked_and_for_saving(tmp_path, monkeypatch, name):
    file = small_county()
    file = file.but(project=file.project.but(name="x" * 2**21))
    save(file, tmp_path / name)
    monkeypatch.setattr(project_json, "MAX_MEGABYTES", 1)
    for action in (load, lambda path: save(file, path)):
        with pytest.raises(Refusal) as refused:
            action(tmp_path / name)
        assert refused.value.problem.code == "too-large"
