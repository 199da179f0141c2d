"""Evaluations, reports and studies: asking for them, and reading them."""

import re
from decimal import ROUND_HALF_UP, Decimal

from playwright.sync_api import expect

from tests.support.browser import (
    amend,
    enter,
    field,
    follow,
    has_status,
    open_tab,
    press,
    shown_job,
    shows_picture,
)


def section(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title, exact=True))


def fixed(value, digits):
    """As JavaScript writes it, which rounds a tie up where Python rounds it to even."""
    return str(Decimal(value).quantize(Decimal(10) ** -digits, ROUND_HALF_UP))


def test_people_are_held_back_from_training_and_then_tested_on(page, site, staff, drawings, fits):
    page.goto(f"/#/datasets/{staff}")
    follow(page, "Train a recogniser")
    expect(field(page, "Hold back")).to_have_value("")
    press(page, "Add dataset")
    enter(
        page,
        {
            "Dataset 2": drawings,
            "Hold back": "Half of the people",
            "Backbone": "small",
            "Preset": "debug",
            "Name": "Door",
        },
    )
    fits("train-recognizer")
    press(page, "Start")
    has_status(page, "succeeded")
    real, synthetic = shown_job(page, site)["input"]["datasets"]
    assert (real["subset"]["protocol"], synthetic) == ("open-set-1:1", drawings)

    follow(page, "Open the model")
    follow(page, "Evaluate")
    expect(field(page, "Protocol")).to_have_value("open-set-1:1")
    expect(field(page, "Dataset")).to_have_value(staff)
    enter(page, {"Protocol": "cross-dataset"})
    press(page, "Start")
    expect(page.get_by_role("alert").first).to_contain_text(re.compile("Model “Door”.* “Hold back”"))
    press(page, "Add condition")
    enter(page, {"Protocol": "open-set-1:1", "Condition": "phone", "Score by": "session"})
    fits("evaluate")
    press(page, "Start")
    has_status(page, "succeeded")
    scores = shown_job(page, site)["output"]
    assert scores["people"] == 4
    expect(section(page, "Scores")).to_contain_text(f"EER{fixed(100 * scores['eer'], 2)}%")
    expect(section(page, "By condition")).to_contain_text(
        f"phone{fixed(100 * scores['conditions']['phone']['tar'], 2)}%"
    )
    expect(section(page, "By session").get_by_role("row")).to_have_count(3)
    worst = scores["worst_pairs"]["impostor"][0]["images"]
    expect(section(page, "Two palms, most alike")).to_contain_text("".join(image["path"] for image in worst))
    fits("evaluation")


def test_each_dataset_of_a_list_takes_a_part_of_its_own(page, staff, drawings):
    page.goto(f"/#/new/report/dataset/{drawings}")
    press(page, "Add reference")
    references = page.get_by_role("group", name="References")
    references.get_by_text("Use only a part").click()
    enter(references, {"Reference": staff, "Split": "open-set-1:1", "Side": "test"})
    page.reload()
    part = f'{{"dataset":"{staff}","subset":{{"protocol":"open-set-1:1","part":"test"}}}}'
    expect(page.locator("pre")).to_contain_text(f'{{"datasets":["{drawings}"],"references":[{part}]}}')
    press(page, "Remove reference")
    expect(page.locator("pre")).to_contain_text(f'{{"datasets":["{drawings}"]}}')


def test_each_compared_evaluation_has_a_label_of_its_own(page, site, drawings, fits):
    protocols = ["open-set-1:1", "cross-dataset", "cross-dataset"]
    *_, last = [
        site.run("evaluation", model="compcode", dataset=drawings, protocol=each) for each in protocols
    ]
    page.goto(f"/#/jobs/{last['id']}")
    expect(page.get_by_role("row", name="1e-2")).to_contain_text(
        fixed(last["output"]["thresholds"]["1e-2"], 4)
    )
    follow(page, "Compare with other evaluations")
    labels = [
        f"compcode on Drawings, {end}" for end in ("cross-dataset #2", "cross-dataset #1", "open-set-1:1")
    ]
    expect(page.locator("figcaption span")).to_have_text(labels)
    fits("compare")
    field(page, labels[0]).uncheck()
    expect(page.get_by_role("img", name="against False accept rate").locator("polyline")).to_have_count(2)


def test_a_report_gives_its_verdict_beside_real_palms_and_an_old_one_still_opens(page, site, drawings, fits):
    page.goto(f"/#/datasets/{drawings}")
    follow(page, "Make a report")
    press(page, "Start")
    has_status(page, "succeeded")
    report = shown_job(page, site)["output"]["report"]
    follow(page, "Open the dataset")
    expect(page.get_by_role("heading", name="Identities")).to_be_visible()
    expect(section(page, "Report")).to_contain_text(report["verdict"] + "".join(report["findings"]))
    grain = [fixed(each["texture"]["grain"], 2) for each in (report, report["real"])]
    expect(page.get_by_role("row", name="Grain").get_by_role("cell")).to_have_text(["Grain", *grain])
    shows_picture(page, "Identities {} and {}".format(*report["closest_pairs"][0]["identities"]))
    fits("report")

    amend(page, "**/report", lambda old: [old.pop(key) for key in ("verdict", "findings", "real", "texture")])
    page.reload()
    expect(page.get_by_role("row", name="Distinct identities")).to_contain_text("of 16–")


def test_a_study_gives_its_answer_and_generate_starts_on_its_method(page, site, staff, fits):
    page.goto(f"/#/datasets/{staff}")
    follow(page, "Run a study")
    page.get_by_text("More settings").click()
    enter(page, {"Preset": "debug", "Generator": "starter-rpg"})
    fits("new-study")
    press(page, "Start")
    has_status(page, "succeeded")
    found = shown_job(page, site)["output"]
    expect(section(page, "Recommendation")).to_contain_text(found["recommendation"][:30])
    expect(section(page, "How much to make")).to_contain_text(found["comparison"]["sentence"])
    expect(page.get_by_role("row")).to_have_count(1 + len(found["arms"]))
    expect(page.get_by_role("row", name="Real palms alone")).to_have_count(1)
    fits("study")
    follow(page, "Open the best model")
    expect(page.get_by_role("heading", name="Thresholds")).to_be_visible()
    assert page.url.endswith(found["model"])

    # So short a study finds no gain.
    helps = {"verdict": "helps", "identities": 2000}
    amend(page, "**/jobs?kind=study*", lambda listed: listed["data"][0]["output"].update(helps))
    amend(page, "**/jobs/job-*", lambda job: job["output"].update(helps))
    open_tab(page, "Generate")
    expect(field(page, "Method")).to_have_value("rpg")
    page.go_back()
    page.go_back()
    follow(page, "Generate as recommended")
    expect(field(page, "Identities")).to_have_value("2000")
