"""Whole journeys through the page, and what keeps it safe."""

import json
import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

from playwright.sync_api import expect

from palmforge.manifest import read_dataset
from palmforge_service import web
from tests.support.browser import (
    MARKUP,
    SHEET,
    button,
    enter,
    field,
    follow,
    has_status,
    has_title,
    open_tab,
    press,
    shown_job,
    shows_picture,
    tab_to,
)
from tests.support.deployment import KEYS
from tests.support.folders import write_photos


def run_copied(page, language, folder=None):
    press(page, language)
    press(page, "Copy")
    expect(page.get_by_text("Copied")).to_be_visible()
    code, env = (
        page.evaluate("navigator.clipboard.readText()"),
        {**os.environ, "PALMFORGE_API_KEY": KEYS["alpha"]},
    )
    env["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), env["PATH"]])
    subprocess.run(
        [sys.executable if language == "Python" else "sh", "-c", code], env=env, cwd=folder, check=True
    )


def test_from_the_key_to_a_whole_dataset_by_keyboard(stranger, site, fits, tmp_path):
    page = stranger
    page.goto("/")
    expect(field(page, "Key")).to_be_focused()
    page.keyboard.type("wrong\n")
    expect(page.get_by_role("alert")).to_have_text("That key was not accepted.")
    fits("key")
    page.keyboard.press("Control+a")
    page.keyboard.type(KEYS["alpha"] + "\n")

    expect(field(page, "Method")).to_have_value("diffusion")
    for text in ("rpg", MARKUP, "7", "8"):
        page.keyboard.press("Tab")
        page.keyboard.type(text)
    tab_to(page, "Preview")
    page.keyboard.press("Enter")
    shows_picture(page, SHEET)
    seed = int(field(page, "Seed").input_value())
    fits("generate")
    tab_to(page, "Generate")
    page.keyboard.press("Enter")

    has_status(page, "succeeded")
    job = shown_job(page, site)
    wanted = {"method": "rpg", "name": MARKUP, "identities": 7, "samples_per_identity": 8, "seed": seed}
    assert job["input"].items() >= wanted.items()
    fits("job")
    tab_to(page, "Open the dataset")
    page.keyboard.press("Enter")

    has_title(page, MARKUP)
    tab_to(page, "Previous")
    page.keyboard.press("Enter")
    shows_picture(page, "Identity 6, sample 7")
    fits("dataset")
    tab_to(page, "Download")
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    subprocess.run(["tar", "-xf", download.value.path()], cwd=tmp_path, check=True)
    assert len(list(read_dataset(tmp_path / job["output"]["dataset"]))) == 56
    assert KEYS["alpha"] not in page.content() and page.locator("img[src=x]").count() == 0


def test_the_copied_curl_downloads_a_whole_dataset_which_can_be_registered(page, site, drawings, tmp_path):
    page.goto(f"/#/datasets/{drawings}")
    run_copied(page, "curl", tmp_path)
    assert len(list(read_dataset(tmp_path / drawings))) == 64

    open_tab(page, "Datasets")
    follow(page, "Register")
    field(page, "Or a folder").set_input_files(tmp_path / drawings)
    enter(page, {"Name": "A copy"})
    press(page, "Start")
    follow(page, "Open the dataset")
    has_title(page, "A copy")
    assert site.get("/v1/datasets/A copy")["registered_from"] == drawings
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Delete")
    has_title(page, "Datasets")
    assert site.http.get("/v1/datasets/A copy").status_code == 404


def test_a_recogniser_shows_its_thresholds_and_the_copied_command_downloads_them(page, fits, tmp_path):
    page.goto("/#/models/starter-recognizer")
    run_copied(page, "Command", tmp_path)
    thresholds = json.loads((tmp_path / "model" / "deployment.json").read_text())["calibration"]["thresholds"]
    expect(page.get_by_role("row", name="1e-2")).to_contain_text(f"{thresholds['1e-2']:.4f}")
    fits("recognizer")


def test_the_copied_code_submits_the_same_job(page, site):
    page.goto("/#/generate")
    page.get_by_text("More settings").click()
    enter(
        page,
        {"Method": "bezier", "Name": MARKUP, "Identities": "2", "Samples per identity": "1", "Seed": "5"},
    )
    enter(page, {"Colour": "yes", "Variation": "custom", "Blur": "1.5"})
    inputs = {}
    for language in ("curl", "Python"):
        run_copied(page, language)
        job = site.get("/v1/jobs", limit=1)["data"][0]
        inputs[job["id"]] = job["input"]
    first, second = inputs.values()
    assert first == second and (first["name"], first["seed"]) == (MARKUP, 5)
    assert first["options"]["colour"] and first["variation"]["blur"] == 1.5


def test_a_dataset_is_extended_with_its_own_settings(page, site, drawings):
    page.goto(f"/#/datasets/{drawings}")
    follow(page, "Extend")
    expect(field(page, "Identities")).to_have_value("32")
    expect(field(page, "Method")).to_have_count(0)
    press(page, "Generate")
    has_status(page, "succeeded")
    assert (
        shown_job(page, site)["input"].items() >= {"extend": drawings, "method": "bezier", "seed": 1}.items()
    )


def test_a_failed_import_is_corrected_with_no_second_upload(page, site, fits, tmp_path):
    folder, uploads = tmp_path / "photos", []
    for session in ("day", "night"):
        write_photos(folder / session, identities=4 if session == "day" else 1)
    (folder / "day" / "palm-0" / f"<b>é{'x' * 120}.jpg").write_text("not a photo")
    (folder / "notes.doc").write_text("not a photo")
    page.on("request", lambda request: request.url.endswith("/uploads") and uploads.append(request))
    page.goto("/#/import")
    field(page, "Or a folder").set_input_files(folder)
    enter(page, {"Kind": "Palm crops", "Name": "Visitors"})
    press(page, "Import")
    has_status(page, "failed")
    expect(page.get_by_role("alert").first).to_contain_text("“Pattern”")
    fits("failed")

    follow(page, "Correct the import")
    enter(page, {"Labels from": "pattern", "Pattern": "{session}/{identity}/*", "Trust labels": "yes"})
    fits("import")
    press(page, "Import")
    expect(page.get_by_text("Labels from the pattern {session}/{identity}/*.")).to_be_visible()
    expect(page.get_by_role("row").nth(1)).to_contain_text(re.compile("<b>éx{120}.jpg.*unreadable"))
    expect(page.get_by_role("cell", name="notes.doc")).to_be_visible()
    job = shown_job(page, site)
    assert job["output"].items() >= {"accepted": 12, "identities": 4}.items() and len(uploads) == 1
    fits("refusals")

    follow(page, "Open the dataset")
    has_title(page, "Visitors")
    expect(page.get_by_text(f"palmforge crops {job['output']['dataset']}")).to_be_visible()
    assert page.locator("main img").count() == 0
    fits("private")

    page.goto("/#/uploads")
    row = page.get_by_role("row", name=job["input"]["upload"])
    expect(row).to_be_visible()
    fits("uploads")
    page.once("dialog", lambda dialog: dialog.accept())
    button(row, "Delete").click()
    expect(row).to_have_count(0)
    assert site.http.get(f"/v1/uploads/{job['input']['upload']}").status_code == 404


def test_a_separate_table_labels_an_import(page, site, tmp_path):
    folder = write_photos(tmp_path / "photos", identities=2, each=1)
    (tmp_path / "labels.csv").write_text("path,identity\npalm-0/0.png,ann\n")
    page.goto("/#/import")
    field(page, "Or a folder").set_input_files(folder)
    enter(page, {"Kind": "Palm crops", "Labels from": "labels"})
    field(page, "Separate table").set_input_files(tmp_path / "labels.csv")
    press(page, "Import")
    has_status(page, "succeeded")
    assert shown_job(page, site)["output"].items() >= {"identities": 1, "unlabelled": 1}.items()


def test_a_generator_is_trained_watched_saved_and_deleted(page, site, staff, fits):
    page.goto(f"/#/datasets/{staff}")
    follow(page, "Train a generator")
    enter(page, {"Preset": "debug"})
    fits("train")
    press(page, "Start")
    has_status(page, "succeeded")
    job = shown_job(page, site)
    losses = {name for point in job["progress"]["details"]["curves"] for name in point} - {"step"}
    expect(page.get_by_role("img", name="against Step")).to_have_count(len(losses))
    shows_picture(page, "The generator's latest images")
    fits("training")

    follow(page, "Open the model")
    with page.expect_download() as download:
        page.get_by_role("row", name="model.json").get_by_role("button").click()
    assert json.loads(download.value.path().read_text())["method"] == "diffusion"
    fits("model")
    follow(page, "Fine-tune")
    enter(page, {"Dataset": staff})
    expect(field(page, "Method")).to_have_count(0)
    expect(page.locator("pre")).to_contain_text(f'"model":"{job["output"]["model"]}"')

    page.go_back()
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Delete")
    expect(page.get_by_role("link", name="starter-rpg")).to_be_visible()
    assert site.http.get(f"/v1/models/{job['output']['model']}").status_code == 404


def test_a_kind_that_the_scripts_do_not_know_gets_a_form_and_a_result(page, site, fits):
    assert not any("scripted" in path.read_text() for path in Path(web.__file__).parent.rglob("*.js"))
    page.goto("/#/jobs")
    follow(page, "New job")
    fits("kinds")
    follow(page, "Scripted")
    has_title(page, "Do as a test says")
    enter(page, {"Good attempt": "7", "Checkpoint": "yes"})
    press(page, "Start")
    expect(page.locator("section", has_text="Result")).to_contain_text("Attempt1")
    assert shown_job(page, site)["input"].items() >= {"good_attempt": 7, "checkpoint": True}.items()


def test_an_error_that_repeats_the_address_stays_text(page):
    page.goto("/#/datasets/<b>bold")
    expect(page.get_by_role("alert")).to_contain_text("<b>bold")


def test_the_page_needs_no_key_has_a_strict_policy_and_writes_no_markup(site):
    with site.client() as anonymous:
        policy = anonymous.get("/").headers["content-security-policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy and "http" not in policy
        assert anonymous.get("/static/%2e%2e/__init__.py").status_code == 404
    scripts = [path.read_text() for path in Path(web.__file__).parent.rglob("*.js")]
    assert scripts and not re.search(
        r"innerHTML|outerHTML|insertAdjacentHTML|document\.write", "".join(scripts)
    )
