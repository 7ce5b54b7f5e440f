"""From notebooks to a book in a browser, in a fresh copy of the study."""

import functools
import http.server
import os
import re
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote, urldefrag, urlparse

import pandas as pd
import pytest
from commands import call

from sentlib import layout

PAPERS = {"gloword", "mbi_grumconv", "review_features", "bilstm_attention", "contrastive_food"}
# One worker for each command, as each would import TensorFlow. Vectors get less training where a notebook allows it.
QUICK = ["-p", "profile", "quick", "-p", "workers", 1]
BRIEF = [*QUICK, "-p", "vector_epochs", 1, "-p", "window", 1]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.npz")}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    layout.init(folder := tmp_path_factory.mktemp("study"))
    return folder


@pytest.fixture(scope="module")
def html(study, tmp_path_factory):
    """Every notebook trained under quick, and their book built where no Keras backend can be imported."""
    committed = contents(study / "results")
    first = ["mbi_grumconv", "review_features", "bilstm_attention"]
    rest = {path.stem for path in (study / "notebooks").glob("*.ipynb")} - set(first)
    with ThreadPoolExecutor() as threads:
        beside = threads.submit(call, study, "sentlib", "run", *first, *BRIEF)
        call(study, "papermill", "notebooks/gloword.ipynb", "out.ipynb", *QUICK)
        trained = contents(study / "local")
        call(study, "sentlib", "run", *sorted(rest), *QUICK)
        beside.result()
    assert trained.items() <= contents(study / "local").items()
    assert contents(study / "results") == committed
    barrier = tmp_path_factory.mktemp("barrier")
    for name in ("tensorflow", "keras"):
        (barrier / f"{name}.py").write_text("raise SystemExit('the book imported a backend')")
    assert "WARNING" not in call(study, "sentlib", "book", *BRIEF, PYTHONPATH=str(barrier))
    return study / "local" / "quick" / "_build" / "html"


def test_every_reported_number_and_claim_is_accounted_for(html):
    numbers, claims = pd.read_csv(html / "comparison.csv"), pd.read_csv(html / "scorecard.csv")
    assert len(numbers) == 596
    assert (numbers.ours.notna() | numbers.note.notna()).all()
    assert "not yet run" not in set(numbers.note)
    assert set(claims.paper) == PAPERS
    assert set(claims.verdict) == {"not judged"}
    assert claims.ours.notna().tolist() == (claims.kind != "cost").tolist()
    league = pd.read_csv(html / "league.csv").set_index("model").accuracy
    assert len(league) == 10
    assert league["Commonest class"] == 50
    assert league["NB-SVM"] > 80
    assert claims.ours[0] > 58
    assert not pd.read_csv(html / "audit.csv").consistent.all()


def test_the_book_in_a_browser(html):
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=html)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        home, problems = f"http://127.0.0.1:{server.server_port}/", []
        page = playwright.chromium.launch(executable_path=chromium).new_page(viewport={"width": 390, "height": 800})
        page.route(
            lambda url: not url.startswith(home), lambda route: (problems.append(route.request.url), route.abort())
        )
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on(
            "console",
            lambda message: (
                message.type == "error" and "favicon" not in str(message.location) and problems.append(message.text)
            ),
        )
        pages = [path for path in html.rglob("*.html") if "_static" not in path.parts]
        assert len(pages) >= 18
        for path in pages:
            page.goto(home + path.relative_to(html).as_posix())
            problems += page.evaluate(
                "[...document.images].filter(i => !i.naturalWidth || !i.alt).map(i => i.src.slice(0, 80))"
            )
            problems += [f"{path.name} is too wide"] * (page.evaluate("document.documentElement.scrollWidth") > 390)
            # Text nodes are read one by one, or a cell's lines would run together into longer numbers.
            cells = page.locator(".sl-table, .sl-table *").evaluate_all(
                "all => all.flatMap(e => [...e.childNodes]).map(node => node.nodeValue).join(' ')"
            )
            problems += re.findall(r"<small>|\bnan\b|\b[0-9a-f]{16}\b|\d\.\d{6}", cells)
            problems += [f"{path.name} has a table that scrolls sideways"] * page.evaluate(
                "[...document.querySelectorAll('table')].some(t => t.getBoundingClientRect().right > innerWidth)"
            )
            for link in page.evaluate("[...new Set([...document.links].map(a => a.href))]"):
                target, fragment = html / unquote(urlparse(link).path[1:]), unquote(urldefrag(link).fragment)
                if link.startswith(home) and not (
                    target.is_file() and (not fragment or f'id="{fragment}"' in target.read_text())
                ):
                    problems.append(f"{path.name} links to {link}")
        page.set_viewport_size({"width": 1366, "height": 768})
        page.goto(f"{home}index.html")
        summary = page.locator(".tag_summary").bounding_box()
        problems += ["the findings do not fit on one screen"] * (summary["y"] + summary["height"] > 768)
        page.goto(f"{home}search.html?q=attention")
        page.wait_for_selector("#search-results a[href*='bilstm_attention']")
        server.shutdown()
    assert problems == []
