from pathlib import Path

import pytest

from tests.browser.visitor import chromium, launched
from tests.conftest import absent

SCREENSHOTS = Path(__file__).parents[2] / "build/screenshots"


@pytest.fixture(scope="session")
def browser():
    if not chromium():
        absent("chromium is not on the path, and HANDGATE_BROWSER names no other")
    with launched() as browser:
        yield browser


@pytest.fixture
def look(browser, request):
    """Checks a visitor's page, and leaves a picture of it."""

    def look(visitor, name):
        test = getattr(request.node, "callspec", None)
        path = SCREENSHOTS / f"{test.id if test else 'desk'}-{name}.png"
        visitor.page.screenshot(path=path, full_page=True, caret="initial")
        visitor.check_the_layout()

    yield look
    for context in browser.contexts:
        context.close()
