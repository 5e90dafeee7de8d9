import pytest

from tests.web.site import a_site


@pytest.fixture
def site(tmp_path, monkeypatch):
    """On Wednesday 12 March 2025, with no terminal running."""
    with a_site(tmp_path, monkeypatch) as site:
        yield site.at("2025-03-12 09:00").serve()
