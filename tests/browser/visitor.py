"""Someone at the console of `handgate demo`, in real Chromium."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from playwright.sync_api import expect, sync_playwright

DESK = {"viewport": {"width": 1440, "height": 900}}
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
QUIET = ("background-networking", "component-update", "sync", "quic")
MOST_TABS = 120
BADLY_LAID_OUT = """width => [...document.querySelectorAll('main *:not(pre, svg *)')]
    .filter(each => each.checkVisibility())
    .filter(each => each.getBoundingClientRect().right > width
        || each.matches('input, select') && !each.labels.length)
    .map(each => each.outerHTML.slice(0, 80))"""

expect.set_options(timeout=30_000)


def chromium():
    return shutil.which(os.environ.get("HANDGATE_BROWSER", "chromium"))


@contextmanager
def launched():
    with sync_playwright() as playwright:
        flags = [f"--disable-{each}" for each in QUIET]
        yield playwright.chromium.launch(executable_path=chromium(), args=flags)


@contextmanager
def demo(*options):
    command = [Path(sys.executable).with_name("handgate"), "demo", *options]
    headless = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    piped = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, env=headless, text=True, **piped) as process:
        try:
            link = process.stdout.readline().strip()
            assert link, process.stderr.read()
            home = Path(next(x for x in process.stderr if "Its folder is" in x).split()[-1])
            yield SimpleNamespace(link=link, address=link.partition("/simulator")[0], home=home)
        finally:
            process.send_signal(signal.SIGTERM)
        log = process.stderr.read()
        assert ("Traceback" in log, home.exists()) == (False, False), log


class Visitor:
    """With a mouse, a finger, or nothing but the keyboard."""

    def __init__(self, browser, screen=DESK, by_keyboard=False):
        self.page, self.complaints = browser.new_page(**screen), []
        self.main, self.terminal = self.page.locator("main"), self.page.locator("#terminal")
        self._is_touch, self._by_keyboard = screen is PHONE, by_keyboard
        self.page.on("pageerror", self.complaints.append)
        self.page.on("dialog", self.complaints.append)
        self.page.on("console", lambda x: "Security Policy" in x.text and self.complaints.append(x))

    def use(self, control):
        if self._by_keyboard:
            self._tab_to(control)
            self.page.keyboard.press("Enter")
        elif self._is_touch:
            control.tap()
        else:
            control.click()

    def press(self, name):
        """A button, a link, or what opens a part of the page."""
        named = {"name": name, "exact": True}
        summary = self.page.locator("summary").get_by_text(name, exact=True)
        self.use(
            self.page.get_by_role("button", **named)
            .or_(self.page.get_by_role("link", **named))
            .or_(summary)
            .first
        )

    def go(self, section):
        if self._is_touch:
            self.press("Menu")
        with self.page.expect_navigation():
            self.use(self.page.get_by_label("Sections").get_by_role("link", name=section))

    def fill(self, label, text):
        field = self._field(label)
        if self._by_keyboard:
            self._tab_to(field)
            self.page.keyboard.type(text)
        else:
            field.fill(text)

    def choose(self, label, option):
        if self._by_keyboard:
            self.fill(label, option)
        else:
            self._field(label).select_option(label=option)

    def keys(self, keys):
        """Of the simulated terminal."""
        if self._by_keyboard:
            self._tab_to(self.terminal.locator("[data-key='1']"))
            return self.page.keyboard.type(keys)
        for key in keys:
            self.use(self.terminal.locator(f"[data-key='{key}']"))
        return None

    def place_the_hand(self):
        self.use(self.terminal.locator("[data-hand]"))

    def sees(self, text):
        expect(self.main).to_contain_text(text, use_inner_text=True)

    def sees_displayed(self, text):
        expect(self.terminal.get_by_role("status")).to_contain_text(text)

    def check_the_layout(self):
        width = self.page.viewport_size["width"]
        assert self.page.evaluate(BADLY_LAID_OUT, width) == [], self.page.url
        assert self.complaints == []

    def _field(self, label):
        fields = self.page.locator("label").filter(has=self.page.get_by_text(label, exact=True))
        return fields.locator("input, select").filter(visible=True).first

    def _tab_to(self, control):
        expect(control).to_be_visible()
        for _ in range(MOST_TABS):
            where = control.evaluate("x => document.activeElement.compareDocumentPosition(x)")
            if not where:
                return
            self.page.keyboard.press("Shift+Tab" if where & 2 else "Tab")  # 2: it comes before
        raise AssertionError(f"the keyboard cannot reach {control}")
