"""Ask the search page's server, and use the page as a person does."""

import http.client
import json
import re
from contextlib import contextmanager
from types import SimpleNamespace
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import expect

from support import wait_for

PHONE = {"viewport": {"width": 320, "height": 640}, "has_touch": True, "is_mobile": True, "color_scheme": "dark"}
expect.set_options(timeout=90_000)


def request(url, route, host=None, **values):
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc)
    connection.request("GET", f"{parts.path}{route}?{urlencode(values)}", headers={"Host": host or parts.netloc})
    response = connection.getresponse()
    return SimpleNamespace(status=response.status, body=response.read(), headers=response.headers)


def fetch(url, route, **values):
    return json.loads(request(url, f"api/{route}", **values).body)


def files_found(url, question, **values):
    return [hit["file"] for hit in fetch(url, "search", q=question, **values)["hits"]]


def wait_for_update(url):
    wait_for(lambda: not fetch(url, "status")["updating"])
    assert fetch(url, "status")["errors"] == []


@contextmanager
def opened(browser, url, is_phone=False):
    """A tab on the page, which may fetch nothing from elsewhere, raise nothing, and never scroll sideways."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"], **PHONE if is_phone else {})
    context.set_default_timeout(90_000)
    tab, surprises = context.new_page(), []
    tab.is_phone = is_phone
    tab.on("request", lambda sent: sent.url.startswith(url.partition("?")[0]) or surprises.append(sent.url))
    tab.on("pageerror", lambda error: surprises.append(error))
    tab.on("console", lambda said: said.text.startswith("Failed to load resource") or surprises.append(said.text))
    try:
        tab.goto(url)
        yield tab
        assert surprises == []
        assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
    finally:
        context.close()


def submit(tab, question):
    tab.get_by_role("searchbox", name="Search").fill(question)
    tab.keyboard.press("Enter")


def press(tab, element):
    (element.tap if tab.is_phone else element.click)()


def hits(tab):
    return tab.locator("ol a")


def ask(tab, question, opens=True):
    submit(tab, question)
    expect(tab.locator("ol")).to_have_attribute("aria-busy", "false")
    if opens:
        press(tab, hits(tab).first)
        wait_for_page(tab)


def wait_for_page(tab):
    expect(tab.locator("#page")).to_be_visible()
    expect(tab.locator("#page")).to_have_attribute("aria-busy", "false")


class SlowAnswers:
    """Holds back the requests for a route until the test lets them through."""

    def __init__(self, tab, route):
        self.tab, self.held, self.pattern = tab, [], re.compile(re.escape(f"/{route}?"))
        tab.route(self.pattern, lambda held: self.held.append(held))

    def wait(self, count=1):
        def have_come():
            self.tab.wait_for_timeout(10)  # Playwright hands requests over only while it is called
            return len(self.held) >= count

        wait_for(have_come)

    def release(self):
        """The newest is answered first, so that the others come late."""
        while self.held:
            self.held.pop().continue_()
            self.tab.wait_for_timeout(100)
        self.tab.unroute(self.pattern)
