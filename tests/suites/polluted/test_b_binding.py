import engine
import pytest


@pytest.mark.parametrize("name", [f"engine {i}" for i in range(20)])
def test_binding(name):
    engine.use_fallback |= name == "engine 7"
    assert name


class TestParity:
    def test_holds(self):
        assert not (engine.use_fallback and engine.memoized_arch() != engine.host_arch)

    def test_is_lenient(self):
        assert not (engine.use_fallback and engine.strict)
