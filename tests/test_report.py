"""The HTML report in a real browser, and hostile text in every output."""

import json
import shlex
from xml.etree import ElementTree

import pytest
from conftest import Project
from requirements import needs, needs_program

HOSTILE = "</script><img src=x onerror=alert(1)>]]><!--\x1b[2J\x00`$(touch owned)`[red]{{7*7}}\u202e"
BACKEND = f"""
import numpy as np, optest
backend = optest.Backend("<b>npu</b> $(touch owned)", flush_subnormals=True)
backend.op("exp", ["float32", "float16"])(lambda x: np.exp(np.minimum(x, 80)))
backend.op("log", "float32")(np.log)
backend.op("sqrt", "float32")(lambda x: np.where(x < 0, 7, np.sqrt(x)))
backend.op("normal", "float64")(lambda m, s, seed: np.asarray(np.random.default_rng(seed).normal(m, 2 * s)))

@backend.op("sin", "float32")
def sin(x):
    raise ValueError({HOSTILE!r})
"""
QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"


@pytest.fixture(scope="module")
def failing(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("report"))
    project.write("npu.py", BACKEND)
    entry = "{op: sqrt, checks: values, where: {x: [-inf, 0], got: 7}, reason: <i>takes abs</i>}"
    project.write("npu.known.yaml", f"- {entry}")
    project.output = project.optest("run", "--backend", "npu.py", status=1)
    return project


@pytest.fixture(scope="module")
def browser():
    needs("playwright")
    from playwright.sync_api import sync_playwright

    path = needs_program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*QUIET.split(), "--disable-sync"])


@pytest.fixture
def visit(browser):
    """Opens a report, and fails the test on any console message, dialog or request."""
    trouble, context = [], browser.new_context()

    def visit(project, fragment="", width=1280):
        page, address = context.new_page(), (project.path / "reports/index.html").as_uri()
        page.set_viewport_size({"width": width, "height": 800})
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: trouble.append(what))
        page.on("request", lambda request: request.url.startswith(address) or trouble.append(request.url))
        page.goto(address + fragment)
        return page

    yield visit
    context.close()
    assert not trouble


def shown_ops(page):
    return page.locator("#matrix tbody tr:visible th").all_inner_texts()


def test_the_first_screen_has_the_verdict_the_score_and_what_did_not_run(visit, failing):
    page = visit(failing)
    assert page.inner_text("h1") == "Failed"
    assert page.inner_text(".score").endswith("%")
    assert "not registered" in page.inner_text("#not-run")
    assert page.locator("#not-run").bounding_box()["y"] < 600
    marks = {
        kind: page.locator(f"#matrix td.{kind}").first.inner_text() for kind in ("pass", "fail", "known", "unsupported")
    }
    assert len(set(marks.values())) == 4


def test_filters_narrow_the_matrix(visit, failing):
    page = visit(failing)
    page.fill("#search", "S")
    assert shown_ops(page) == ["sin", "sqrt"]
    page.select_option("#status", "known")
    assert shown_ops(page) == ["sqrt"]
    page.fill("#search", "")
    page.select_option("#status", "fail")
    page.select_option("#dtype", "float64")
    assert shown_ops(page) == ["normal"]
    assert page.locator("#matrix tbody td:visible").count() == 1


def test_a_failure_opens_with_its_pictures_and_has_a_link(visit, failing):
    page = visit(failing)
    page.locator("tr", has_text="exp").locator("td.fail").click()
    page.wait_for_selector("dialog[open] svg")
    text = page.inner_text("dialog")
    for part in ("wanted", "hint: only where x is 8", "optest replay", "flush_subnormals", "Budget used"):
        assert part in text
    assert page.locator("dialog svg").count() == 3
    linked = visit(failing, "#" + page.url.partition("#")[2])
    linked.wait_for_selector("dialog[open]")
    assert linked.inner_text("dialog") == text
    page.keyboard.press("Escape")
    page.locator(".finding summary", has_text="normal").click()
    page.wait_for_selector(".finding[open] svg[aria-label*=CDF]")


def test_the_keyboard_reaches_a_cell(visit, failing):
    page = visit(failing)
    page.focus("#dtype")
    for key in ("Tab", "ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    page.wait_for_selector("dialog[open]")
    assert page.inner_text("#cell-title").startswith("log")
    assert page.inner_text("#cell-title").endswith("float32")


def test_it_fits_a_narrow_screen_and_has_a_dark_theme(visit, failing):
    page = visit(failing, width=360)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.click("#theme")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light


def test_hostile_text_is_inert_in_the_browser(visit, failing):
    page = visit(failing)
    for op, kind, words in (("sin", "fail", "<img src=x onerror"), ("sqrt", "known", "<i>takes abs</i>")):
        page.locator("tr", has_text=op).locator(f"td.{kind}").click()
        page.wait_for_selector("dialog[open]")
        assert words in page.inner_text("dialog")
        assert page.locator("img, b, i").count() == 0
        page.keyboard.press("Escape")
    assert "{{7*7}}" in page.text_content("#findings")


def test_hostile_text_is_inert_in_the_other_outputs(failing):
    assert "[red]" in failing.output
    assert not set("\x1b\x00\u202e") & set(failing.output)
    junit = ElementTree.parse(failing.path / "reports/junit.xml")
    assert any("]]><!--" in each.text for each in junit.iter("failure"))
    prose = [line for line in (failing.path / "reports/summary.md").read_text().splitlines() if line[:4] != " " * 4]
    assert not any("<b>" in line or "<img" in line for line in prose)
    command = next(line for line in failing.output.splitlines() if line.startswith("Replay: "))
    assert "still fails" in failing.optest(*shlex.split(command)[2:], status=1)


def test_a_huge_report_stays_small_and_works(visit, failing, project):
    real = failing.report()
    kinds = [[each for each in real["results"] if each["status"] == status] for status in ("pass", "fail")]
    results = []
    for i in range(20_000):
        pool, op = kinds[i % 40 == 0], f"op{i // 40}"
        key = {"op": op, "dtype": f"int{i // 4 % 10}", "check": ("values", "shapes", "memory", "gradient")[i % 4]}
        results.append(pool[i // 40 % len(pool)] | key | {"id": f"r{i}", "values": i * 7919})
    project.write("reports/results.json", json.dumps(real | {"results": results}))
    project.optest("report", "--baseline", failing.path / "reports", status=1)
    assert (project.path / "reports/index.html").stat().st_size < 5_000_000
    page = visit(project)
    assert "New failures: 500" in page.inner_text("#changes")
    page.fill("#search", "op499")
    page.locator("#matrix tr:visible td.fail").click()
    page.wait_for_selector("dialog[open] pre")
