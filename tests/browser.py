"""A real Chromium on a real server. Import the fixtures into a conftest.py to use them.

`portal` is a signed-in Playwright page whose `goto` takes paths. A script error or a breach of the
content security policy fails the test. With PLAYPROOF_TEST_SCREENSHOTS set to a folder, `snap`
saves pictures there: light, dark and on a phone.
"""

import os
import shutil
from functools import partial
from pathlib import Path

import pytest
from PIL import ImageFont
from playwright.sync_api import expect, sync_playwright

from tests.scripted_model import ScriptedModel
from tests.server import PATIENCE_SECONDS, Server, wait_for
from tests.trees import read_folder

DESKTOP = {"width": 1360, "height": 900}
PHONE = {"width": 390, "height": 800}
FITS = "width => innerWidth === width && document.documentElement.scrollWidth <= width"
SANDBOX_MILLISECONDS = PATIENCE_SECONDS * 1000
expect.set_options(timeout=60_000)


# Playwright keeps an event loop running, beside which Django refuses to use a database. So these
# end with their module, and such a module reaches the product only through its server.
@pytest.fixture(scope="module")
def chromium(tmp_path_factory, real_programs):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "These tests need Chromium on PATH."
    with sync_playwright() as playwright:
        for_people = os.environ.get("PLAYPROOF_TEST_SCREENSHOTS")
        fonts = {} if for_people else only_one_font(tmp_path_factory.mktemp("fonts"))
        yield playwright.chromium.launch(executable_path=program, env=os.environ | fonts)


def only_one_font(folder):
    """Pillow's own, so that text is as wide on every machine."""
    (folder / "font.ttf").write_bytes(ImageFont.load_default(12).font_bytes)
    settings = f"<fontconfig><dir>{folder}</dir><cachedir>{folder}/cache</cachedir></fontconfig>"
    (folder / "fonts.conf").write_text(settings)
    return {"FONTCONFIG_FILE": str(folder / "fonts.conf")}


@pytest.fixture(scope="module")
def served_model():
    with ScriptedModel() as model:
        yield model


@pytest.fixture(scope="module")
def portal_server(real_programs, tmp_path_factory, served_model):
    with Server(tmp_path_factory.mktemp("portal"), served_model.environment) as server:
        yield server


@pytest.fixture(scope="module")
def signed_in(chromium, portal_server):
    context = chromium.new_context(base_url=portal_server.url, viewport=DESKTOP)
    context.set_default_timeout(60_000)
    context.request.get(portal_server.sign_in_link())
    return context


@pytest.fixture
def portal(signed_in):
    page, faults = signed_in.new_page(), []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    page.on("dialog", lambda dialog: dialog.accept())
    yield page
    page.close()
    assert not faults


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def snap(page, name):
    """Also holds the page to fitting a phone, and to ids that labels can rely on."""
    page.wait_for_load_state()
    ids = page.locator("[id]").evaluate_all("all => all.map(one => one.getAttribute('id'))")
    assert len(ids) == len(set(ids)), name
    folder = os.environ.get("PLAYPROOF_TEST_SCREENSHOTS")
    for variant, scheme, size in [
        ("phone", "light", PHONE),
        ("dark", "dark", DESKTOP),
        ("light", "light", DESKTOP),
    ]:
        page.set_viewport_size(size)
        wait_for(partial(page.evaluate, FITS, size["width"]), f"{name} to fit its window", 20)
        if folder:
            page.emulate_media(color_scheme=scheme)
            page.screenshot(path=Path(folder, f"{name}-{variant}.png"), full_page=True)


def game_files(name="coin_dash"):
    return read_folder(Path(__file__).parent / "games" / name)


def upload(name, content):
    """For `set_input_files`."""
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}
