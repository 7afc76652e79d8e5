import engine

engine.strict = True  # As pytest collects this file, before any test has run.


def test_strict():
    assert engine.strict
