from wcdesk.model import staleness
from wcdesk.model.staleness import Result, current, digest_of


def test_a_result_is_current_only_for_its_own_inputs_and_program_version(monkeypatch):
    result = Result(inputs=digest_of([1.5, 2.0], "auto"))
    assert current(result, digest_of([1.5 + 1e-15, 2.0], "auto")) is result
    assert current(result, digest_of([1.5, 2.1], "auto")) is None
    monkeypatch.setattr(staleness, "__version__", "99")
    assert current(result, digest_of([1.5, 2.0], "auto")) is None
