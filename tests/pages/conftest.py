import pytest

# A projector, a laptop, a phone, and that laptop at 200% zoom.
WINDOWS = [(1920, 1080), (1366, 650), (390, 700), (683, 325)]


@pytest.fixture(params=WINDOWS, ids=lambda size: "{}x{}".format(*size))
def window(request):
    return dict(zip(("width", "height"), request.param, strict=True))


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
