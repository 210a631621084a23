"""A browser, for the tests of the page."""

import pytest

from onnx_conformance.renderings import page


@pytest.fixture(scope="module")
def chromium():
    browser = pytest.importorskip("browser")
    if browser.CHROMIUM is None:
        pytest.skip("needs chromium on PATH")
    with browser.launch() as chromium:
        yield chromium


@pytest.fixture
def show(chromium, tmp_path):
    """Opens a report, and fails on a script error, a policy violation or a request for more."""
    path, events = tmp_path / "report.html", []
    tab = chromium.new_page(permissions=["clipboard-read", "clipboard-write"])
    tab.on("pageerror", lambda error: events.append(error))
    tab.on("console", lambda message: events.append(message.text))
    tab.on("request", lambda request: events.append(request.url))

    def show(subject):
        path.write_text(page.render(subject), encoding="ascii")
        tab.goto(path.as_uri())
        return tab

    yield show
    tab.close()
    assert set(events) == {path.as_uri()}
