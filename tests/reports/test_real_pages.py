"""The page in a browser, for Debian's onnx 1.12 and ONNX Runtime 1.21 on s390x with controls."""

import re

import pytest
from running import run

from onnx_conformance.common.records import build
from onnx_conformance.reports.model import Report

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.qemu
PHONE = {"width": 375, "height": 700}
FOCUSED = "document.activeElement.getAttribute('aria-label')"
# The words that a line ends within, other than after a separator.
BROKEN_WORDS = """() => {
  const broken = [], range = new Range();
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    if (!texts.currentNode.parentElement.checkVisibility()) continue;
    for (const word of texts.currentNode.data.matchAll(/\\w+/g)) {
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      if (range.getClientRects().length > 1) broken.push(word[0]);
    }
  }
  return broken;
}"""


def on_debian(*arguments):
    done = run("--target=s390x", "--stack=debian", "--profile=quick", *arguments)
    assert done.returncode == 1, done.output
    return build(Report, done.report)


@pytest.fixture(scope="module")
def old_onnx():
    return on_debian()


@pytest.fixture(scope="module")
def runtime():
    return on_debian("--impl=onnxruntime")


@pytest.fixture(params=["old_onnx", "runtime"])
def tab(request, show):
    return show(request.getfixturevalue(request.param))


def test_the_first_screen_has_each_cause_that_is_only_on_s390x(tab):
    expect(tab.locator("#answer h2")).to_have_text([re.compile("^3 causes are only on s390x")])
    links = tab.locator("#answer a")
    expect(links).to_have_count(3)
    expect(links.last).to_be_in_viewport()
    links.last.click()
    tab.reload()
    cause = tab.locator(".cause:focus")
    assert tab.url.endswith(f"#{cause.get_attribute('id')}")
    expect(cause.locator(".hex")).to_be_in_viewport()
    expect(cause.locator(".where").first).to_contain_text("only on s390x")


def test_filters_and_findings_survive_reload_and_back(tab):
    shown = tab.locator("#shown")
    everything = shown.inner_text()
    tab.select_option("[name=type]", "FLOAT")
    floats = shown.inner_text()
    tab.locator("[name=search]").press_sequentially("s390x specials")
    searched = shown.inner_text()
    assert len({everything, floats, searched}) == 3
    finding = tab.locator("#list summary").nth(2)
    label = finding.inner_text()
    finding.click()
    tab.reload()
    expect(tab.locator("#list > details[open] > summary:focus")).to_have_text(
        label, use_inner_text=True
    )
    expect(tab.locator("#list .evidence")).to_be_in_viewport()
    for search, type, text in (("s390x specials", "FLOAT", searched), ("", "FLOAT", floats)):
        expect(tab.locator("[name=search]")).to_have_value(search)
        expect(tab.locator("[name=type]")).to_have_value(type)
        expect(shown).to_have_text(text)
        tab.go_back()
    expect(tab.locator("[name=type]")).to_have_value("")
    expect(shown).to_have_text(everything)


def test_the_hex_view_has_all_four_bytes_of_a_swap_that_is_too_wide(show, old_onnx):
    cause = show(old_onnx).locator("#cause-narrow-swapped-as-float32")
    expect(cause.locator(".hex tr:first-child mark")).to_have_count(4)
    expect(cause.locator(".signs th")).to_have_text("moved")


def test_a_shortened_list_opens(show, old_onnx):
    reach = show(old_onnx).locator("#cause-narrow-swapped-as-float32 li").first
    assert "to_array.raw" not in reach.inner_text()
    reach.get_by_role("button", name="more operations").click()
    expect(reach.locator(":focus")).to_contain_text("to_array.raw")


@pytest.mark.parametrize(
    ("words", "has_them"),
    [
        ("typeerror", lambda finding: "TypeError" in finding.detail),
        ("read-swaps-message", lambda finding: finding.fault.id == "read-swaps-message"),
        ("map.read s390x", lambda f: (f.operation, f.target) == ("map.read", "s390x")),
    ],
)
def test_search_covers_errors_faults_operations_and_targets(show, old_onnx, words, has_them):
    tab = show(old_onnx)
    tab.fill("[name=search]", words)
    due = sum(map(has_them, old_onnx.findings))
    expect(tab.locator("#shown")).to_have_text(re.compile(f"Showing [0-9]+ of {due:,}$"))


def test_a_grid_is_one_tab_stop_and_the_focus_follows_each_action(tab):
    first, second = tab.locator(".grid").all()
    first.locator("summary").focus()
    for key in ("Tab", "ArrowRight", "ArrowDown"):
        tab.keyboard.press(key)
    assert re.fullmatch(r"[\w.]+, [A-Z0-9]+: .+", tab.evaluate(FOCUSED))
    tab.keyboard.press("Tab")
    expect(second.locator("summary")).to_be_focused()
    cell = second.locator(".lists").last
    cell.focus()
    tab.keyboard.press("Enter")
    expect(tab.locator("#findings")).to_be_focused()
    operation = cell.get_attribute("aria-label").partition(",")[0]
    expect(tab.locator("[name=operation]")).to_have_value(operation)
    tab.go_back()
    expect(cell).to_be_focused()
    tab.click("#more")
    expect(tab.locator("#list summary").nth(50)).to_be_focused()
    tab.click("#clear")
    expect(tab.locator("[name=search]")).to_be_focused()


def test_a_phone_keeps_the_names_of_a_grid_in_view_and_breaks_no_word(tab):
    tab.set_viewport_size(PHONE)
    grid = tab.locator(".grid").first
    grid.locator(".scroll").evaluate("box => box.scrollIntoView()")
    grid.locator("td").last.focus()
    for name in (grid.locator("[scope=col]").last, grid.locator("[scope=row]").last):
        expect(name).to_be_in_viewport(ratio=0.9)
    expect(grid.locator("td").last).to_be_in_viewport(ratio=0.9)
    assert tab.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert tab.evaluate(BROKEN_WORDS) == []
