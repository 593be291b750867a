"""The HTML page in headless Chromium, driven over its DevTools pipe."""

import json
import os
import shutil
import subprocess

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
SHOWN = "[...document.querySelectorAll('article h2')].filter(id => id.checkVisibility()).map(id => id.textContent)"

pytestmark = [pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed"), pytest.mark.timeout(180)]


class Browser:
    def __init__(self, process):
        self._process = process
        self._session = {}
        self._calls = 0
        self.events = []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Network", "Log", "Runtime"):
            self.call(f"{domain}.enable")

    def call(self, method, **params):
        self._calls += 1
        request = {"id": self._calls, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        self._process.stdin.flush()
        while (message := self._receive()).get("id") != self._calls:
            pass
        return message["result"]

    def _receive(self):
        data = bytearray()
        while (byte := self._process.stdout.read(1)) != b"\0":
            assert byte, "Chromium has ended"
            data += byte
        message = json.loads(data)
        self.events.append(message.get("method"))
        return message

    def open(self, path):
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while "Page.loadEventFired" not in self.events:
            self._receive()

    def value(self, script):
        answer = self.call("Runtime.evaluate", expression=script, returnByValue=True)
        assert "exceptionDetails" not in answer
        return answer["result"].get("value")

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({selector!r})].map(element => element.textContent)")

    def click(self, selector):
        self.value(f"document.querySelector({selector!r}).click()")

    def search(self, words):
        self.value("document.querySelector('#search').focus(); document.activeElement.select()")
        self.call("Input.insertText", text=words)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    flags = [*FLAGS, "--remote-debugging-pipe", f"--user-data-dir={tmp_path_factory.mktemp('chromium')}"]
    if os.geteuid() == 0:
        flags.append("--no-sandbox")
    # Chromium takes commands on descriptor 3 and answers on 4.
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", CHROMIUM, *flags]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield Browser(process)
        finally:
            process.terminate()


@pytest.fixture
def page(browser, render, tmp_path):
    def page(*cases):
        (tmp_path / "page.html").write_bytes(render("html", *cases))
        browser.open(tmp_path / "page.html")
        return browser

    return page


def test_serious_cases_come_first_and_unread_ones_are_not_called_clear(page, plain_case):
    browser = page(
        plain_case("clear", "well", event=False),
        plain_case("mild", "itch"),
        plain_case("unread", "", event=False, warnings=["empty_text"]),
        plain_case("grave", "coma", serious=True),
    )
    assert browser.value(SHOWN) == ["grave", "unread", "mild", "clear"]


def test_a_case_shows_its_whole_text_with_entities_terms_and_relations(page, full_case):
    browser = page(full_case)
    assert browser.texts(".narrative") == [full_case[0].text]
    assert browser.texts(".narrative .event") == ["nosebleeds", "arm", " redness", "swelling"]
    assert browser.texts(".narrative .uncounted") == ["fever"]
    assert browser.texts("li small") == ["linked to Warfarin 0.70, aspirin 0.60", "5 mg"]
    browser.value("document.querySelector('[data-row=d0]').dispatchEvent(new Event('mouseover', {bubbles: true}))")
    assert browser.texts(".lit") == ["Coumadin", "5 mg", "warfarin"]


def test_the_page_fetches_nothing_and_logs_no_error(page, full_case):
    browser = page(full_case)
    assert browser.value("getComputedStyle(document.querySelector('article')).display") == "grid"
    assert browser.events.count("Network.requestWillBeSent") == 1
    assert not {"Log.entryAdded", "Runtime.exceptionThrown"} & set(browser.events)


def test_markup_in_a_narrative_or_id_stays_text(page, plain_case):
    text = "\"'></mark><script>document.title='x'</script><img src=x>{{ 1 }}&amp;<!--"
    browser = page(plain_case(text, text))
    assert browser.texts("article h2, .narrative, b.reaction") == [text] * 3
    assert browser.value("[document.scripts.length, document.images.length]") == [1, 0]


def test_filters_reach_every_one_of_thousands_of_cases(page, plain_case, full_case):
    browser = page(*(plain_case(f"case-{number}", f"Itch number {number}.") for number in range(3000)), full_case)
    assert len(browser.value(SHOWN)) == 100
    browser.click("#more")
    assert len(browser.value(SHOWN)) == 200
    browser.search("2999 ITCH")
    assert (browser.value(SHOWN), browser.texts("#count")) == (["case-2999"], ["1 of 3,001 cases"])
    browser.search(" ")
    browser.click("[value=Epistaxis]")
    assert browser.value(SHOWN) == ["007"]
    browser.click("[value='adverse event']")
    assert browser.value(SHOWN) == []
