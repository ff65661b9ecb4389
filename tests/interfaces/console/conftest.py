import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from memsieve.interfaces.console.access import link

QUIET = ("background-networking", "component-update", "sync", "quic")


class Person:
    """A browser without scripts: it keeps its cookie, and posts forms with their proof."""

    def __init__(self, http):
        self.http = http

    def get(self, path, status=200, **query):
        response = self.http.get(f"/console{path}", params=query or None, follow_redirects=True)
        assert response.status_code == status, response.text
        return response.text

    def post(self, path, status=200, **fields):
        proof = re.search(r'name="csrf" value="(\w+)"', self.get("/connect"))[1]
        data = {"csrf": proof} | fields
        response = self.http.post(f"/console{path}", data=data, follow_redirects=True)
        assert response.status_code == status, response.text
        return response.text


@pytest.fixture
def sign_in(server):
    """With a new key, or with no arguments as the local admin."""

    def person(*key, namespace="default", **grants):
        http = server.client()
        if key:
            secret = server.key(*key, namespace=namespace, **grants)
            response = http.post("/console/sign-in", data={"key": secret})
        else:
            response = http.get(link("", server.sieve.make_link(namespace)))
        assert response.status_code == 303
        return Person(http)

    return person


@pytest.fixture(scope="module")
def browser():
    # Not for the session: while Playwright runs, no other test can start an event loop.
    program = os.environ.get("MEMSIEVE_TEST_CHROMIUM") or shutil.which("chromium")
    if not program:
        pytest.skip("Chromium is not installed; .ci/browser installs it")
    with sync_playwright() as playwright:
        flags = [f"--disable-{feature}" for feature in QUIET]
        with playwright.chromium.launch(executable_path=program, args=flags) as launched:
            yield launched


@pytest.fixture(scope="session")
def axe():
    if not (path := os.environ.get("MEMSIEVE_TEST_AXE")):
        pytest.skip("axe-core is not installed; .ci/browser installs it")
    return Path(path).read_text(encoding="utf-8")


@pytest.fixture
def complaints():
    """Console errors, exceptions, alerts and requests to other hosts. A test must leave none."""
    found = []
    yield found
    assert found == []


@pytest.fixture
def page(browser, server, complaints):
    with browser.new_context(
        base_url=server.url, viewport={"width": 1600, "height": 1000}
    ) as context:
        page = context.new_page()
        page.on("console", lambda m: m.type == "error" and complaints.append(m.text))
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda r: server.url in r.url or complaints.append(r.url))
        yield page


@pytest.fixture
def admin(page, server):
    """Signs the page in as the local admin of a namespace."""

    def enter(namespace="default"):
        page.goto(link(server.url, server.sieve.make_link(namespace)))
        return page

    return enter
