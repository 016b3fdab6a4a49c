import pytest


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    """Keep the checksums of outputs apart from other tests', and out of the developer's cache."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setattr("betonflow.app.output.user_cache_path", lambda _: folder)
