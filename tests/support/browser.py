"""The machine's own Chromium."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright


def find_chromium():
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def launched_chromium():
    executable = find_chromium()
    if not executable:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "No browser: install Chromium (apt-get install chromium), or set CHROMIUM to its path"
        )
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)
