from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browsing import add_address, create_account, launch, row
from tests.support.feeds import AGENDA, Feed
from tests.support.processes import Installation

# Only so that a broken test ends; a busy machine must not reach it.
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


# Not for the whole session, since Django refuses to use the database while Playwright's event loop runs.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="module")
def account(browser, tmp_path_factory):
    """The address of a running Fieldmark, and the cookies of someone who is signed in to it."""
    with Installation(tmp_path_factory.mktemp("web")).with_tables().start("web", "--port", "0") as web:
        with browser.new_context() as context:
            create_account(context.new_page(), web.first_account_link)
            cookies = context.storage_state()
        yield web.address, cookies


@pytest.fixture
def installation(browser, tmp_path):
    """Before a process stops, it closes the windows opened since its start: their polls would log errors."""

    class Browsed(Installation):
        @contextmanager
        def start(self, *arguments):
            earlier = set(browser.contexts)
            with super().start(*arguments) as running:
                try:
                    yield running
                finally:
                    for context in set(browser.contexts) - earlier:
                        context.close()

    return Browsed(tmp_path).with_tables()


@pytest.fixture
def new_page(browser):
    """Opens a browser window. An error in its console, as from the content security policy, fails the test."""
    contexts, errors = [], []

    def open_page(**options):
        contexts.append(context := browser.new_context(**{"viewport": {"width": 1280, "height": 900}, **options}))
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", lambda message: message.type == "error" and errors.append(message.text))
        context.on("weberror", lambda error: errors.append(str(error.error)))
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def marking(new_page, account, server):
    """Opens the marking screen on a feed of the given items."""

    def open_marking(items=AGENDA, language="en", **options):
        address, cookies = account
        page = new_page(storage_state=cookies, **options)
        page.goto(address)
        add_address(page, Feed(server, items, language=language).url)
        expect(row(page, 0)).to_be_visible()
        return page

    return open_marking
