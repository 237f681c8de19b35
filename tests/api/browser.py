"""A person at the web page. Set SCREENSHOTS to a folder to keep what they saw."""

import os

from playwright.sync_api import expect

SCREENS = {
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 390, "height": 760}, "is_mobile": True, "has_touch": True},
}


class Visitor:
    def __init__(self, page, client, screen):
        self.page, self.client, self.screen = page, client, screen
        self.question = page.get_by_label("Your question")
        self.messages = page.locator("#messages article")

    def sign_in(self, token=None):
        self.page.get_by_label("Token").fill(token or self.client.token)
        self.press("Sign in")

    def open(self, view=""):
        self.page.goto(f"{self.client.url}/#{view}")
        self.sign_in()
        expect(self.page.locator("#app")).to_be_visible()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).last.click()

    def attach(self, name, content):
        self.page.get_by_label("Files", exact=True).set_input_files(
            {"name": name, "mimeType": "text/csv", "buffer": content.encode()}
        )

    def ask(self, question):
        self.question.fill(question)
        self.press("Send")

    def side(self):
        """The side list, which a phone keeps in a drawer."""
        if self.screen == "phone":
            self.press("Menu")
        return self.page.get_by_role("navigation")

    def sees(self, words):
        expect(self.page.locator("main").get_by_text(words).last).to_be_visible()

    def hold(self, path, method):
        """Keeps such requests from the server. Returns the list that they are put in."""
        held = []
        self.page.route(path, lambda route: held.append(route) if route.request.method == method else route.continue_())
        return held

    def look(self, name):
        """Checks that nothing sticks out at the side."""
        sticking_out = """[document.documentElement, ...document.querySelectorAll("#scroller, #sheet")]
            .some((each) => each.scrollWidth > each.clientWidth)"""
        assert not self.page.evaluate(sticking_out)
        if folder := os.environ.get("SCREENSHOTS"):
            self.page.screenshot(path=f"{folder}/{name}-{self.screen}.png", animations="disabled")
