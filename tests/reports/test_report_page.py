"""The page, in a real browser."""

import pytest
from report_samples import finding, hostile, large, report, sample

from onnx_conformance.judge.mismatch import Excerpt
from onnx_conformance.reports.model import Report
from onnx_conformance.reports.storage import merge

expect = pytest.importorskip("playwright.sync_api").expect


def test_the_first_screen_says_what_diverges_where_and_why(show):
    tab = show(sample())
    for words in ("DIVERGES", "from_array writes host order", "only on s390x", "fixed in onnx"):
        expect(tab.get_by_text(words).first).to_be_in_viewport()
    expect(tab.get_by_text("native: converts")).to_be_visible()


@pytest.mark.parametrize(
    ("actual", "marked", "signs"),
    [
        ("01 03 02", ["03", "02"], ["moved", "", "\u2194", "\u2194"]),
        ("01 02 ff", ["ff"], ["changed", "", "", "\u2260"]),
        ("01 02", ["--"], ["changed", "", "", "\u2260"]),
    ],
)
def test_differing_bytes_are_marked_by_more_than_colour(show, actual, marked, signs):
    wrong = finding(expected=Excerpt("01 02 03", ""), actual=Excerpt(actual, ""))
    tab = show(report(findings=[wrong]))
    expect(tab.locator(".hex tr:nth-child(2) mark")).to_have_text(marked)
    expect(tab.locator(".signs > *")).to_have_text(signs)


def test_a_reproduction_is_copied_exactly(show):
    tab = show(sample())
    tab.locator("figure", has_text="Reproduce").first.get_by_role("button").click()
    expect(tab.get_by_text("Copied", exact=True)).to_be_visible()
    assert tab.evaluate("navigator.clipboard.readText()") == finding().reproduce


def test_filters_combine_and_clear(show):
    tab = show(sample())
    rows = tab.locator("#list > details")
    tab.select_option("[name=status]", "known fault")
    expect(rows).to_have_count(2)
    tab.select_option("[name=run]", label="onnx 1.19.1 on native")
    expect(rows).to_have_count(1)
    tab.fill("[name=search]", "double/ONE")
    expect(rows).to_have_count(0)
    tab.click("#clear")
    expect(rows).to_have_count(5)


def test_a_grid_cell_lists_its_cases_in_every_run_that_shares_the_grid(show):
    faults = [finding(), finding("DOUBLE")]
    tab = show(
        merge([report("s390x", faults), report("i386", faults), report("armhf", faults[1:])])
    )
    tab.locator(".grid").first.locator(".lists").last.click()
    expect(tab.locator("#list summary")).to_contain_text(["DOUBLE/one", "DOUBLE/one"])
    expect(tab.locator("#shown")).to_have_text("Showing 2 of 2")


def test_ten_thousand_findings_are_listed_on_demand(show):
    tab = show(large())
    expect(tab.locator(".cause")).to_have_count(2)
    assert tab.locator("*").count() < 5000
    tab.get_by_text("List 9,000 cases").click()
    tab.click("#more")
    expect(tab.locator("#shown")).to_have_text("Showing 100 of 9,000")
    tab.fill("[name=search]", "case-7777")
    tab.click("#list summary")
    expect(tab.locator("#list pre").last).to_have_text("print(7777)")


def test_markup_under_test_stays_text(show):
    tab = show(hostile())
    tab.locator(".grid .lists").first.click()
    for summary in tab.locator("#list summary").all():
        summary.click()
    expect(tab.locator("#list .evidence")).to_have_count(4)
    expect(tab.locator("#list .diagnosis").first).to_contain_text("</script><img src=x")
    expect(tab.locator("img")).to_have_count(0)
    assert "".join(tab.inner_text("body").split()).isprintable()


def test_a_narrow_screen_needs_no_sideways_scrolling(show):
    tab = show(large())
    tab.set_viewport_size({"width": 375, "height": 700})
    assert tab.evaluate("document.documentElement.scrollWidth") == 375


def test_an_empty_report_says_that_it_could_not_run(show):
    tab = show(Report([], [], [], errors=["no QEMU"]))
    expect(tab.locator("h1")).to_have_text("COULD NOT RUN")
    expect(tab.locator(".alert")).to_have_text("no QEMU")
