import hashlib
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from palmforge_service import web
from tests.support.deployment import KEYS, tar_members
from tests.support.folders import write_photos

MARKUP = '<img src=x onerror=alert(1)> it\'s $(echo "mine")'


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def tab_to(page, name):
    target = page.get_by_role("button", name=name, exact=True).or_(
        page.get_by_role("link", name=name, exact=True)
    )
    target = page.locator("main").locator(target)
    expect(target).to_be_visible()
    for _ in range(40):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"Tab never reaches {name}.")


def shows_picture(page, alt):
    expect(page.get_by_alt_text(alt).first).not_to_have_js_property("naturalWidth", 0)


def has_status(page, status):
    expect(page.get_by_role("status").first).to_have_text(status)


def shown_job(page, site):
    return site.get(f"/v1/jobs/{page.url.rpartition('/')[2]}")


def test_from_the_key_to_a_download_by_keyboard(stranger, site, fits):
    page = stranger
    page.goto("/")
    expect(page.get_by_label("Key", exact=True)).to_be_focused()
    page.keyboard.type("wrong\n")
    expect(page.get_by_role("alert")).to_have_text("That key was not accepted.")
    fits("key")
    page.keyboard.press("Control+a")
    page.keyboard.type(KEYS["alpha"] + "\n")

    expect(page.get_by_role("heading", name="Generate palms")).to_be_visible()
    for text in ("rpg", MARKUP, "7", "8"):
        page.keyboard.press("Tab")
        page.keyboard.type(text)
    tab_to(page, "Preview")
    page.keyboard.press("Enter")
    shows_picture(page, "Contact sheet of the preview")
    seed = int(page.get_by_label("Seed").input_value())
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

    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    tab_to(page, "Previous")
    page.keyboard.press("Enter")
    shows_picture(page, "Identity 6, sample 7")
    fits("dataset")
    tab_to(page, "Shard 0")
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    content = download.value.path().read_bytes()
    (shard,) = site.get(f"/v1/datasets/{job['output']['dataset']}/shards")["data"]
    assert hashlib.sha256(content).hexdigest() == shard["sha256"] and len(tar_members(content)) == 3 * 56
    assert KEYS["alpha"] not in page.content() and page.locator("img[src=x]").count() == 0


def test_the_copied_code_submits_the_same_job(page, site):
    page.goto("/#/generate")
    page.get_by_label("Method").select_option("rpg")
    for label, text in {"Name": MARKUP, "Identities": "2", "Samples per identity": "1", "Seed": "5"}.items():
        page.get_by_label(label, exact=True).fill(text)
    page.get_by_text("More settings").click()
    page.get_by_label("Vary latent").select_option("no")
    env, inputs = {**os.environ, "PALMFORGE_API_KEY": KEYS["alpha"]}, {}
    for language, runner in {"curl": "sh", "Python": sys.executable}.items():
        press(page, language)
        press(page, "Copy")
        expect(page.get_by_text("Copied")).to_be_visible()
        subprocess.run([runner, "-c", page.evaluate("navigator.clipboard.readText()")], env=env, check=True)
        job = site.get("/v1/jobs", limit=1)["data"][0]
        inputs[job["id"]] = job["input"]
    first, second = inputs.values()
    assert first == second and (first["name"], first["seed"], first["options"]["vary_latent"]) == (
        MARKUP,
        5,
        False,
    )


def test_a_refused_spec_names_its_cause_and_a_job_can_be_cancelled_and_retried(page, site, fits):
    page.goto("/#/generate")
    page.get_by_label("Method").select_option("bezier")
    page.get_by_label("Identities", exact=True).fill("10000000")
    press(page, "Generate")
    expect(page.get_by_role("alert").first).to_contain_text("the limit is 100,000,000")
    page.get_by_label("Identities", exact=True).fill("100")
    page.get_by_label("Samples per identity").fill("10000")
    press(page, "Generate")
    has_status(page, "running")
    expect(page.get_by_text(re.compile(r"[1-9][\d,]* of 1,000,000"))).to_be_visible()
    press(page, "Cancel")
    has_status(page, "cancelled")
    press(page, "Retry")
    has_status(page, "running")
    press(page, "Cancel")
    has_status(page, "cancelled")
    assert shown_job(page, site)["status"] == "cancelled"
    page.get_by_role("link", name="Jobs").click()
    expect(page.get_by_role("row").nth(1)).to_contain_text("cancelled")
    fits("jobs")


def test_photos_are_imported_with_reasons_never_shown_and_trained_on(page, site, fits, tmp_path):
    folder = write_photos(tmp_path / "photos")
    (folder / "palm-0" / f"<b>é{'x' * 120}.jpg").write_text("not a photo")
    page.goto("/#/import")
    page.get_by_label("Or a folder").set_input_files(folder)
    page.get_by_label("Kind").select_option("Palm crops")
    fits("import")
    press(page, "Upload and import")
    expect(page.get_by_role("row").nth(1)).to_contain_text(re.compile("<b>éx{120}.jpg.*unreadable"))
    assert shown_job(page, site)["output"].items() >= {"accepted": 12, "rejected": 1, "identities": 4}.items()
    fits("refusals")

    page.get_by_role("link", name="Open the dataset").click()
    expect(page.get_by_text("Real palms are private")).to_be_visible()
    assert page.locator("main img").count() == 0
    page.get_by_role("link", name="Train a generator").click()
    page.get_by_label("Method").select_option("rpg")
    page.get_by_label("Preset").select_option("debug")
    fits("train")
    press(page, "Start")
    has_status(page, "succeeded")
    losses = {name for point in shown_job(page, site)["progress"]["details"]["curves"] for name in point} - {
        "step"
    }
    expect(page.get_by_role("img", name="against Step")).to_have_count(len(losses))
    shows_picture(page, "The generator's latest images")
    fits("training")

    page.get_by_role("link", name="Open the model").click()
    with page.expect_download() as download:
        page.get_by_role("row", name="model.json").get_by_role("button").click()
    assert json.loads(download.value.path().read_text())["method"] == "rpg"
    fits("model")
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Delete")
    expect(page.get_by_role("link", name="starter-rpg")).to_be_visible()
    assert all(model["starter"] for model in site.get("/v1/models")["data"])


def test_roc_curves_are_compared_and_a_report_is_read(page, site, fits):
    job = site.run(
        "synthesis", method="bezier", identities=16, samples_per_identity=4, seed=1, name="Drawings"
    )
    dataset = job["output"]["dataset"]
    site.run("evaluation", model="compcode", dataset=dataset, shake=True)
    page.goto("/#/new/evaluation")
    page.get_by_label("Model").select_option("compcode")
    page.get_by_label("Dataset", exact=True).select_option(dataset)
    press(page, "Start")
    has_status(page, "succeeded")
    expect(page.locator(".figures div").first).to_contain_text(
        f"EER{shown_job(page, site)['output']['eer']:.2%}"
    )
    fits("evaluation")
    page.get_by_role("link", name="Compare with other evaluations").click()
    curves = page.get_by_role("img", name="against False accept rate").locator("polyline")
    expect(curves).to_have_count(2)
    fits("compare")
    page.get_by_label("compcode on Drawings, shaken").uncheck()
    expect(curves).to_have_count(1)

    report = site.run("report", dataset=dataset)["output"]["report"]
    page.goto(f"/#/datasets/{dataset}")
    expect(page.get_by_text(f"Distinct identities{report['identities']['distinct']}of 16")).to_be_visible()
    shows_picture(page, "Identities {} and {}".format(*report["closest_pairs"][0]["identities"]))
    fits("report")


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
