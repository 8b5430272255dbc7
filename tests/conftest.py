import pytest

from tests.chromium import launch


@pytest.fixture(scope="module")
def browser():
    # Module scope: Playwright holds an event loop while open, which would block asyncio elsewhere.
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = launch(playwright)
        yield chromium
        chromium.close()
