"""The pages in headless Chromium, from file://, with the network off."""

import awkward
import pytest
from support import EXAMPLES, example, program

from modelgram.grammar.common.words import percent

pytestmark = pytest.mark.browser
ALL_DRAWN = "!document.querySelector('section.shown .chart:not(.drawn), .card .chart:not(.drawn)')"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    for name in EXAMPLES:
        example(name).save(folder, backends="vegalite")
    awkward.hostile().save(folder, backends="vegalite", single_file=True)
    awkward.varied().save(folder / "varied", backends=["vegalite", "plotnine"])
    return folder


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        path = program("chromium", "chromium-browser", "google-chrome")
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-background-networking", "--disable-component-update"]
        )


@pytest.fixture
def visit(browser, site):
    complaints = []
    context = browser.new_context(offline=True, viewport={"width": 1400, "height": 1000})

    def open_page(name):
        page = context.new_page()
        page.on("console", lambda message: message.type in ("error", "warning") and complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or complaints.append(request.url))
        page.goto(f"{site.as_uri()}/{name}")
        page.wait_for_function(ALL_DRAWN)
        return page

    yield open_page
    context.close()
    assert not complaints


@pytest.mark.parametrize(
    "name", ["index.html", *(f"{n}/index.html" for n in [*EXAMPLES, "report", "varied/report"]), "report/report.html"]
)
def test_every_chart_draws_and_nothing_overflows_a_phone(visit, name):
    page = visit(name)
    charts = page.locator(".chart:visible")
    assert charts.count() > 0
    assert charts.evaluate_all("all => all.every(chart => chart.querySelector('canvas, svg .role-mark > *'))")
    page.set_viewport_size({"width": 390, "height": 800})
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_one_copy_of_the_script(site):
    assert [path.relative_to(site).as_posix() for path in site.glob("*/vega.js")] == ["varied/vega.js"]
    assert (site / "vega.js").stat().st_size > 500_000


def test_a_tooltip_shows_the_tables_values(visit):
    page = visit("mortgage/index.html")
    page.locator("#segment-fico .mark-symbol.role-mark path").first.hover()
    row = example("mortgage")["segment-fico"].table.iloc[0]
    shown = page.locator("#vg-tooltip-element .value").all_inner_texts()
    assert shown[:6] == [
        row.segment,
        f"{row.n:,.0f}",
        *map(percent, row[["score_mean", "outcome_mean", "low", "high"]]),
    ]


def test_the_legend_picks_a_model_and_the_wheel_zooms(visit):
    page = visit("quarterly/index.html")
    page.locator("#roc .role-legend-label text", has_text="boosted").click(force=True)
    assert page.locator("#roc .mark-line path").evaluate_all(
        "all => all.map(line => line.getAttribute('opacity'))"
    ) == ["0.06", "1"]
    labels = page.locator("#roc .role-axis-label").first
    before = labels.text_content()
    page.locator("#roc .mark-line").first.hover(force=True)
    page.keyboard.down("Control")
    page.mouse.wheel(0, -800)
    page.wait_for_function(
        "([before]) => document.querySelector('#roc .role-axis-label').textContent !== before", arg=[before]
    )
    assert labels.text_content() != before


def test_an_axis_of_dates_zooms(visit):
    page = visit("quarterly/index.html")
    labels = page.locator("#trend-originated .role-axis-label").first.locator("text")
    before = labels.all_text_contents()
    page.locator("#trend-originated .chart").hover(position={"x": 200, "y": 180})
    page.keyboard.down("Control")
    page.mouse.wheel(0, -800)
    page.wait_for_function(
        "first => document.querySelector('#trend-originated .role-axis-label text').textContent !== first",
        arg=before[0],
    )
    after = labels.all_text_contents()
    assert before[0] < min(after) < max(after) < before[-1]


def test_only_the_picked_model_has_tooltips(visit):
    page = visit("quarterly/index.html")
    page.locator("#roc .role-legend-label text", has_text="boosted").click(force=True)
    points = page.locator("#roc .mark-symbol.role-mark path")
    shown = []
    for index in range(5, points.count(), points.count() // 12):
        box = points.nth(index).bounding_box()
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        shown += page.locator("#vg-tooltip-element.visible .value").all_inner_texts()
    assert "boosted" in shown
    assert "scorecard" not in shown


def test_facets_that_share_an_axis_zoom_together(visit):
    page = visit("quarterly/index.html")
    grid_lines = """() => [...document.querySelectorAll('#ks .role-axis-grid')].map(grid =>
        [...grid.querySelectorAll('line')].map(line => line.getAttribute('transform')).join())"""
    before = page.evaluate(grid_lines)
    page.locator("#ks .chart").scroll_into_view_if_needed()
    box = page.locator("#ks .mark-line").first.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.keyboard.down("Control")
    page.mouse.wheel(0, -800)
    page.wait_for_function(f"before => ({grid_lines})()[1] !== before", arg=before[1])
    _, first_y, _, second_y = page.evaluate(grid_lines)
    assert first_y == second_y != before[1]


def test_the_slice_switch(visit):
    page = visit("quarterly/index.html")
    page.select_option("#switch", label="occupancy: investor")
    page.wait_for_selector("#roc--occupancy--investor .chart.drawn")
    assert page.locator("#roc--occupancy--investor").is_visible()
    assert not page.locator("#roc").is_visible()
    assert visit("quarterly/index.html#decile--occupancy--owner").input_value("#switch") == "in--occupancy--owner"


def test_text_in_charts_and_tooltips_is_shown_as_typed(visit):
    page = visit("report/report.html")
    chart = page.locator("#segment-image")
    assert set(awkward.LEVELS) <= set(chart.locator(".role-axis-label text").all_text_contents())
    chart.locator(".mark-symbol.role-mark path").last.hover(force=True)
    assert set(page.locator("#vg-tooltip-element .value").all_inner_texts()) & set(awkward.LEVELS)
    assert page.locator("#vg-tooltip-element img, #vg-tooltip-element i").count() == 0
