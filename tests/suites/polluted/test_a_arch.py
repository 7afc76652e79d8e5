import engine
import pytest


@pytest.mark.parametrize("size", range(20))
def test_size(size):
    assert size >= 0


def test_mocked_arch(monkeypatch):
    monkeypatch.setattr(engine, "host_arch", "gfx942")
    assert engine.memoized_arch() == "gfx942"


@pytest.mark.skip(reason="needs a GPU")
def test_on_a_gpu():
    raise AssertionError
