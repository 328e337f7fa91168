"""The report in a real browser, with no network. It is skipped where Chromium isn't installed."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.speed.large_report import large_report
from sentivar_spark import commands, open_run
from tests.facets.reviews import reviews
from tests.report.hostile import TARGET

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@contextmanager
def opened(browser, file, width=1000):
    """It must ask for nothing but itself, log no error and fit the window."""
    page, troubles = browser.new_context(offline=True, viewport={"width": width, "height": 1400}).new_page(), []
    page.on("console", lambda message: troubles.append(message.text))
    page.on("pageerror", troubles.append)
    page.on("dialog", troubles.append)
    page.on("request", lambda request: request.url.startswith((file.as_uri(), "blob:")) or troubles.append(request.url))
    page.goto(file.as_uri())
    yield page
    assert troubles == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.context.close()


@pytest.mark.parametrize("width", [1000, 375])
def test_the_charts_are_drawn_and_choosing_a_variation_shows_its_reasons(browser, hostile, width):
    with opened(browser, hostile[1] / "out" / "report.html", width) as page:
        page.locator(".curves").scroll_into_view_if_needed()
        expect(page.locator(".curves .scatterlayer .trace")).to_have_count(3)
        expect(page.locator(".curves .scatterlayer .js-line")).to_have_count(6)  # The missing day is a gap.
        second = page.locator(".variation").nth(1)
        expect(second.locator(".reason").first).to_be_hidden()
        page.locator(".curves .annotation", has_text="2").click()
        expect(second.locator(".reason .name").first).to_contain_text(
            hostile[0].summary["variations"][1]["reasons"][0]["words"][0]
        )
        second.locator(".reason .name").first.click()
        expect(second.locator(".timeline .barlayer .point").first).to_be_attached()
        assert second.locator("cite a").first.get_attribute("href").startswith("https://example.org/")


def test_markup_in_posts_targets_and_file_names_stays_text(browser, hostile):
    with opened(browser, hostile[1] / "out" / "report.html") as page:
        page.evaluate("document.querySelectorAll('details').forEach(details => (details.open = true))")
        text = page.inner_text("body")
        assert page.evaluate("typeof injected") == "undefined"
        assert page.locator("img, [onclick], a:not([href^='#'], [href^='https://'])").count() == 0
        for shown in (TARGET[:-5], "<b id=injected>{{7*7}}", "<b id=injected>.txt", "onerror=injected=1>"):
            assert shown in text
        assert not set(text) & {"\x1b", "\u202e"}


def test_the_facets_page_opens_to_sentences_and_dynamics(browser, spark, tmp_path):
    reviews(600).to_csv(tmp_path / "reviews.csv")
    commands.facets(
        input=tmp_path / "reviews.csv",
        output=tmp_path / "out",
        facet=["screen", "<i>power=battery,charger,cable,voltage,socket"],
    )
    with opened(browser, tmp_path / "out" / "report.html", 375) as page:
        page.locator(".lead a", has_text="<i>power").first.click()
        power = page.locator(".facet").nth(1)
        expect(power.locator(".sentences .negative blockquote").first).to_be_visible()
        power.locator(".dynamics").scroll_into_view_if_needed()
        expect(power.locator(".dynamics .scatterlayer .trace")).to_have_count(4)


def test_a_report_of_500_variations_is_small_and_its_last_one_opens(browser, demo, tmp_path):
    (tmp_path / "report.html").write_text(large_report(open_run(demo.output)), encoding="utf-8")
    assert (tmp_path / "report.html").stat().st_size < 10_000_000
    with opened(browser, tmp_path / "report.html") as page:
        expect(page.locator(".variation")).to_have_count(500)
        page.locator(".variation > summary").last.click()
        expect(page.locator(".variation").last.locator(".reason").first).to_be_visible()
