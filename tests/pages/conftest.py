import pytest


@pytest.fixture
def show(browser, tmp_path):
    """Save a page and open it. The test fails if the page logs anything or makes a request."""
    tabs, trouble = [], []

    def open_saved(saveable, **options):
        address = saveable.save(tmp_path / f"page-{len(tabs)}.html").as_uri()
        tab = browser.new_page(**options)
        tabs.append(tab)
        tab.on("console", lambda message: trouble.append(message.text))
        tab.on("pageerror", lambda error: trouble.append(error))
        tab.on("dialog", lambda dialog: trouble.append(dialog))
        tab.on("request", lambda request: request.url == address or trouble.append(request.url))
        tab.goto(address)
        return tab

    yield open_saved
    for tab in tabs:
        tab.close()
    assert trouble == []
