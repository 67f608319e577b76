"""What a clerk does on the review page."""

from playwright.sync_api import expect


def open_review(page):
    page.goto("/review")
    expect(page.locator("#approve")).to_be_focused()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def field(page, label):
    return page.get_by_label(label, exact=True)


def walk_to(page, label):
    """By keyboard: up to the first field, and then on to this one."""
    press(page, "Escape", "Tab", *["ArrowUp"] * 15)
    for _ in range(40):
        if page.evaluate("document.activeElement.ariaLabel") == label:
            return
        press(page, "Tab")
    raise AssertionError(f"the keyboard does not reach {label}")


def approve_last(page, key="Control+Enter"):
    press(page, key)
    expect(page.locator("#idle")).to_be_visible()


def gold(triage):
    [result] = triage.export()
    return result.data
