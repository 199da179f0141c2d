"""Double clicks, slow links, lost answers, and things that change behind the page."""

import re

from playwright.sync_api import expect

from tests.support.browser import (
    SHEET,
    button,
    enter,
    field,
    has_status,
    has_title,
    hold,
    open_tab,
    press,
    shown_job,
    shows_picture,
    until,
)
from tests.support.deployment import KEYS
from tests.support.folders import write_photos

SMALL = {"Method": "bezier", "Identities": "2", "Samples per identity": "2"}


def jobs_named(site, name):
    return [job for job in site.get("/v1/jobs", limit=100)["data"] if job["input"].get("name") == name]


def test_a_sheet_shows_only_while_generate_would_make_its_palms(page, site):
    page.goto("/#/generate")
    page.get_by_text("More settings").click()
    enter(page, SMALL | {"Colour": "yes"})
    with page.expect_response("**/previews") as preview:
        press(page, "Preview")
    shows_picture(page, SHEET)
    seed = field(page, "Seed").input_value()
    for label, other, back in [
        ("Method", "canny2palm", "bezier"),
        ("Colour", "no", "yes"),
        ("Variation", "phone", "kiosk"),
        ("Seed", "1", seed),
    ]:
        enter(page, {label: other})
        expect(page.get_by_alt_text(SHEET)).to_have_count(0)
        enter(page, {label: back})
        shows_picture(page, SHEET)
    press(page, "Generate")
    has_status(page, "succeeded")
    assert shown_job(page, site)["input"] == site.get(preview.value.headers["location"])["input"]


def test_a_sheet_that_arrives_after_a_change_is_not_shown(page):
    held = hold(page, "**/previews")
    page.goto("/#/generate")
    enter(page, SMALL)
    press(page, "Preview")
    until(page, lambda: held)
    enter(page, {"Variation": "phone"})
    held[0].continue_()
    expect(page.get_by_text("The settings have changed.")).to_be_visible()
    expect(page.get_by_alt_text(SHEET)).to_have_count(0)


def test_the_generate_form_and_its_seed_outlive_the_view_and_a_reload(page):
    page.goto("/#/generate")
    enter(page, SMALL | {"Name": "Kept", "Variation": "custom", "Blur": "0.5"})
    press(page, "Preview")
    shows_picture(page, SHEET)
    code = page.locator("pre").text_content()
    assert f'"seed":{field(page, "Seed").input_value()},' in code
    open_tab(page, "Jobs")
    has_title(page, "Jobs")
    open_tab(page, "Generate")
    shows_picture(page, SHEET)
    page.reload()
    expect(page.locator("pre")).to_have_text(code)
    press(page, "Reset")
    expect(field(page, "Seed")).to_have_value("")


def test_a_double_click_on_cancel_cancels_and_retry_resumes(page, site, tmp_path):
    job = site.submit("scripted", until=str(tmp_path / "done"))
    retries = []
    page.on("request", lambda request: request.url.endswith("/retry") and retries.append(request))
    page.goto(f"/#/jobs/{job['id']}")
    has_status(page, "running")
    # The second click comes after the answer, which is the worst time.
    box = button(page, "Cancel").bounding_box()
    for _ in range(2):
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        has_status(page, "cancelled")
    page.keyboard.press("Enter")
    assert shown_job(page, site)["status"] == "cancelled" and not retries
    (tmp_path / "done").touch()
    press(page, "Retry")
    has_status(page, "succeeded")


def test_a_double_click_on_generate_makes_one_job(page, site):
    page.goto("/#/generate")
    enter(page, SMALL | {"Name": "Twice"})
    held = hold(page, "**/jobs/job-*")  # So the form is still there after the answer.
    button(page, "Generate").dblclick()
    until(page, lambda: held)
    with page.expect_response("**/jobs/synthesis"):
        press(page, "Generate")
    assert len(jobs_named(site, "Twice")) == 1


def test_a_press_after_a_lost_answer_makes_no_second_job(page, site):
    page.route("**/jobs/synthesis", lambda route: (route.fetch(), route.abort()), times=2)
    page.goto("/#/generate")
    enter(page, SMALL | {"Name": "Lost"})
    for _ in range(2):
        press(page, "Generate")
        expect(page.get_by_role("alert").first).to_have_text("The gateway does not answer.")
        page.reload()
    press(page, "Generate")
    has_status(page, "succeeded")
    assert [job["id"] for job in jobs_named(site, "Lost")] == [shown_job(page, site)["id"]]

    open_tab(page, "Generate")
    press(page, "Generate")
    has_status(page, "succeeded")
    assert len(jobs_named(site, "Lost")) == 2


def test_a_form_for_a_deleted_dataset_is_an_error(page, site, drawings):
    gone = site.run("synthesis", method="bezier", identities=2, samples_per_identity=2)["output"]["dataset"]
    page.goto(f"/#/new/report/dataset/{gone}")
    enter(page, {"Dataset": gone})
    assert site.http.delete(f"/v1/datasets/{gone}").is_success
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text(f"There is no dataset '{gone}'")

    page.goto("/#/new/report")  # The draft still names it.
    expect(field(page, "Dataset").locator(":checked")).to_have_text(f"{gone} (deleted)")
    press(page, "Start")
    expect(page.get_by_role("alert").first).to_contain_text(f"There is no dataset '{gone}'")


def test_the_identity_shown_is_the_one_named_on_a_slow_link(page, drawings):
    page.goto(f"/#/datasets/{drawings}")
    shows_picture(page, "Identity 0, sample 0")
    held = hold(page, re.compile(r"identities/\d+\?"))
    for _ in range(3):
        press(page, "Next")
    until(page, lambda: len(held) == 3)
    expect(page.get_by_alt_text("Identity 0, sample 0")).to_have_count(0)
    for route in reversed(held):
        with page.expect_request_finished(lambda request, route=route: request.url == route.request.url):
            route.continue_()
        shows_picture(page, "Identity 3, sample 3")
    expect(field(page, "Identity")).to_have_value("3")


def test_an_upload_that_ends_leaves_another_form_alone(page, site, tmp_path):
    held = hold(page, "**/v1/uploads")
    page.goto("/#/import")
    # Not files on disk, whose bytes a held request would lose.
    photo = (write_photos(tmp_path, 1, 1) / "palm-0" / "0.png").read_bytes()
    field(page, "A zip, a tar or files").set_input_files(
        {"name": "0.png", "mimeType": "image/png", "buffer": photo}
    )
    enter(page, {"Kind": "Palm crops", "Name": "Slow"})
    press(page, "Import")
    until(page, lambda: held)
    open_tab(page, "Generate")
    enter(page, {"Identities": "77"})
    held[0].continue_()
    job = page.get_by_role("link", name="Open the job")
    expect(job).to_be_visible()
    expect(field(page, "Identities")).to_have_value("77")
    assert page.url.endswith("#/generate")
    job.click()
    has_status(page, "succeeded")
    assert shown_job(page, site)["input"]["name"] == "Slow"


def test_a_key_that_is_revoked_is_asked_for_and_the_view_comes_back(page, site, tmp_path):
    def revoke_and_replace(then=lambda: None):
        page.evaluate("sessionStorage.setItem('palmforge-key', 'revoked')")
        then()
        expect(page.get_by_role("alert")).to_have_text("The key is no longer accepted.")
        enter(page, {"Key": KEYS["alpha"]})
        press(page, "Use this key")

    job = site.submit("scripted", until=str(tmp_path / "done"))
    page.goto(f"/#/jobs/{job['id']}")
    has_status(page, "running")
    revoke_and_replace()
    (tmp_path / "done").touch()
    has_status(page, "succeeded")

    open_tab(page, "Generate")
    enter(page, {"Name": "Typed"})
    revoke_and_replace(lambda: press(page, "Generate"))
    expect(field(page, "Name")).to_have_value("Typed")


def test_errors_use_the_words_of_the_form(page, drawings):
    page.goto("/#/generate")
    page.get_by_text("More settings").click()
    enter(page, SMALL | {"Identities": "10000000", "Samples per identity": "20"})
    press(page, "Generate")
    expect(page.get_by_role("alert").first).to_contain_text(
        "identities × samples per identity is 200,000,000"
    )
    enter(page, SMALL | {"RLOC threshold": "0"})
    press(page, "Generate")
    expect(page.get_by_role("alert").first).to_have_text(
        "Options › RLOC threshold: Input should be greater than 0"
    )


def test_no_setting_is_offered_that_would_be_refused(page, staff):
    def offers(address, values, present, absent):
        page.goto(f"/#/{address}")
        expect(field(page, next(iter(values)))).to_be_visible()
        enter(page, values)
        for labels, count in ((present, 1), (absent, 0)):
            for label in labels:
                expect(field(page, label)).to_have_count(count)

    offers(
        "generate",
        {"Method": "canny2palm"},
        ["Generator", "Flip"],
        ["Donors", "Backgrounds", "Swap backgrounds"],
    )
    offers("generate", {"Method": "bezier"}, ["Colour"], ["Generator", "Flip"])
    offers("import", {"Kind": "roi"}, ["Size"], ["Frame size", "Pattern"])
    training, paper = f"new/generator-training/dataset/{staff}", ["Width", "Identity weight"]
    offers(
        training,
        {"Hold back": "nobody", "Method": "diffusion"},
        [],
        ["Recipe", "Skin", "Region", "Keep donors", *paper],
    )
    offers(training, {"Method": "rpg", "Recipe": "paper"}, paper, ["Skin"])
    offers(
        "new/evaluation",
        {"Protocol": "closed-set", "Recogniser": "compcode"},
        ["Shake"],
        ["Calibrate", "Enrol"],
    )


def test_planning_shows_its_progress_and_lists_show_names_and_methods(page, site, drawings, fits):
    page.goto("/#/datasets")
    expect(page.get_by_role("row", name="Drawings")).to_contain_text("bezier")
    fits("datasets")
    job = site.submit("synthesis", method="bezier", identities=50_000, samples_per_identity=1, name="Many")
    try:
        page.goto(f"/#/jobs/{job['id']}")
        expect(
            page.get_by_text(re.compile(r"Planning: [1-9][\d,]* of 50,000 identities · .+ left"))
        ).to_be_visible()
        expect(field(page, "Progress")).not_to_have_js_property("value", 0)
    finally:
        site.http.post(f"/v1/jobs/{job['id']}/cancel")
    open_tab(page, "Jobs")
    expect(page.get_by_role("row").nth(1)).to_contain_text("Many · beziercancelled")
    fits("jobs")
