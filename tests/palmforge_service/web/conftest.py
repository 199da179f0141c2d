import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.deployment import KEYS, Deployment
from tests.support.palms import crops_zip

FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
FLAGS += ["--disable-component-update", "--disable-sync"]
WIDTHS = {"phone": 375, "laptop": 1280}
PATIENCE_MS = 120_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("site")) as running:
        yield running


@pytest.fixture(scope="session")
def drawings(site):
    """A synthetic dataset's id."""
    job = site.run(
        "synthesis", method="bezier", identities=16, samples_per_identity=4, seed=1, name="Drawings"
    )
    return job["output"]["dataset"]


@pytest.fixture(scope="session")
def staff(site):
    """An import's id."""
    job = site.run(
        "import", upload=site.upload(crops_zip(range(16))), kind="roi", name="Staff", trust_labels=True
    )
    return job["output"]["dataset"]


# Not for the session: Playwright's event loop would be in the way of other tests.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert chromium, "The page's tests need Chromium on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def stranger(browser, site):
    """A page with no key. Any script error, breach of the policy or outside request fails the test."""
    faults = []
    with browser.new_context(base_url=site.url, permissions=["clipboard-read", "clipboard-write"]) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda note: "Policy" in note.text and faults.append(note.text))
        inside = (site.url, f"blob:{site.url}")
        page.on("request", lambda request: request.url.startswith(inside) or faults.append(request.url))
        yield page
        page.unroute_all(behavior="ignoreErrors")
    assert not faults


@pytest.fixture
def page(stranger):
    stranger.add_init_script(f"sessionStorage.setItem('palmforge-key', '{KEYS['alpha']}')")
    return stranger


@pytest.fixture
def fits(stranger):
    """Checks that a view fits each width. PALMFORGE_TEST_SCREENSHOTS names a folder for pictures of it."""

    def check(name):
        for device, width in WIDTHS.items():
            stranger.set_viewport_size({"width": width, "height": 800})
            if folder := os.environ.get("PALMFORGE_TEST_SCREENSHOTS"):
                stranger.screenshot(path=Path(folder, f"{name}-{device}.png"), full_page=True)
            assert stranger.evaluate("document.documentElement.scrollWidth") <= width

    return check
