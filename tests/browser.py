"""A local page in real Chromium, which must load and run without a complaint or the network."""

import shutil
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

INSTALLED = ("chromium", "chromium-browser", "google-chrome")
LOCAL = ("file:", "data:", "blob:")


@contextmanager
def open_page(path):
    problems = []

    def on_console(message):
        if message.type == "error":
            problems.append(f"console error: {message.text}")

    def on_dialog(dialog):
        problems.append(f"dialog: {dialog.message}")
        dialog.dismiss()

    def on_request(request):
        if not request.url.startswith(LOCAL):
            problems.append(f"request: {request.url}")

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=next(filter(None, map(shutil.which, INSTALLED)), None),
            args=["--autoplay-policy=no-user-gesture-required"],
        )
        try:
            page = chromium.new_context(offline=True).new_page()
            page.on("console", on_console)
            page.on("pageerror", lambda error: problems.append(f"page error: {error}"))
            page.on("dialog", on_dialog)
            page.context.on("request", on_request)
            page.goto(Path(path).resolve().as_uri())
            yield page
            # Events arrive only during a call, so one more collects the last of them.
            page.evaluate("0")
        finally:
            chromium.close()
    assert not problems, problems
