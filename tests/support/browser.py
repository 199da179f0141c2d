"""What a user does and sees on the web page."""

import pytest
from playwright.sync_api import expect

MARKUP = '<img src=x onerror=alert(1)> it\'s $(echo "mine")'
SHEET = "Contact sheet of the preview"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def press(page, name):
    button(page, name).click()


def field(page, label):
    return page.get_by_label(label, exact=True)


def enter(page, values):
    """Type or choose each value in the field with that label."""
    for label, value in values.items():
        if field(page, label).evaluate("element => element.tagName") == "SELECT":
            field(page, label).select_option(value)
        else:
            field(page, label).fill(value)


def follow(page, name):
    page.locator("main").get_by_role("link", name=name, exact=True).click()


def open_tab(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()


def tab_to(page, name):
    target = page.locator("main").locator(
        button(page, name).or_(page.get_by_role("link", name=name, exact=True))
    )
    expect(target).to_be_visible()
    for _ in range(40):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"Tab never reaches {name}.")


def has_title(page, title):
    expect(page.get_by_role("heading", level=1)).to_have_text(title)


def shows_picture(page, alt):
    expect(page.get_by_alt_text(alt).first).not_to_have_js_property("naturalWidth", 0)


def has_status(page, status):
    expect(page.get_by_role("status").first).to_have_text(status)


def shown_job(page, site):
    page.wait_for_url("**/#/jobs/*")
    return site.get(f"/v1/jobs/{page.url.rpartition('/')[2]}")


def hold(page, pattern):
    """A slow link: the requests that match wait in the list that this returns."""
    held = []
    page.route(pattern, lambda route: held.append(route))
    return held


def until(page, condition):
    for _ in range(2400):
        if condition():
            return
        page.wait_for_timeout(50)
    pytest.fail("It never happened.")


def amend(page, pattern, change):
    """Let `change` edit the gateway's answers, for a state that is costly to reach."""

    def answer(route):
        body = route.fetch().json()
        change(body)
        route.fulfill(json=body)

    page.route(pattern, answer)
