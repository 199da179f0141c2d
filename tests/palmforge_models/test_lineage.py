import re

import cv2
import numpy as np
import pytest

from palmforge_models.card import LINEAGE
from palmforge_models.fingerprints import fingerprint
from palmforge_models.lineage import Lineage
from palmforge_models.starters import STARTERS
from tests.support.folders import noise
from tests.support.palms import resaved, stand_ins
from tests.support.photos import real_photos


def decoded(content):
    return cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_GRAYSCALE)


def lineage(images, tag=""):
    """Of (person, image) pairs. Under another `tag`, no name or digest is the same."""
    return Lineage.of(
        (f"{tag}{who}", f"{tag}{n}", fingerprint(image)) for n, (who, image) in enumerate(images)
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda content: decoded(resaved(content, 60)),
        lambda content: cv2.resize(decoded(resaved(content, 85)), (200, 200)),
        lambda content: cv2.flip(decoded(content), 1),
        lambda content: cv2.cvtColor(decoded(content) // 2 + 40, cv2.COLOR_GRAY2RGB),
    ],
)
def test_changed_copies_are_recognised_and_strangers_are_not(change):
    made = stand_ins(12, 4)
    trained = lineage((each.identity, decoded(each.data)) for each in made if each.identity < 5)
    tested = lineage(((each.identity, change(each.data)) for each in made), "copy-")
    assert tested.people_seen_by(trained) == [f"copy-{n}" for n in range(5)]


def test_other_images_of_the_same_people_are_not_the_same_images():
    made = stand_ins(12, 4)
    trained = lineage((each.identity, decoded(each.data)) for each in made if each.sample)
    for sample, shared in ((0, False), (1, True)):
        copies = ((each.identity, decoded(resaved(each.data, 90))) for each in made if each.sample == sample)
        assert lineage(copies, "copy-").shares_images_with(trained) == shared


def test_a_blurred_lineage_confirms_no_one_photo_but_shows_many():
    seen, unseen = (lineage((n // 20, noise(first + n)) for n in range(200)) for first in (0, 200))
    public = seen.blurred()
    assert not public.people and not public.prints
    assert seen.people_seen_by(public) == list(seen.people) and not unseen.people_seen_by(public)
    assert not lineage([("one", noise(0))]).people_seen_by(public)


@pytest.mark.parametrize("name", STARTERS)
def test_starters_ship_no_hashes(name):
    content = (STARTERS[name] / LINEAGE).read_bytes()
    assert Lineage.parse(content).has_people and not re.search(rb'"[0-9a-f]{16,}"', content)


def test_the_starters_still_know_their_own_people():
    starter = Lineage.parse((STARTERS["starter-recognizer"] / LINEAGE).read_bytes())
    for name, known in (("tongji-train", 3), ("tongji-dev", 0)):
        rows = sorted(real_photos(name), key=lambda row: row["subject"])[:120]
        copies = lineage((row["subject"], decoded(resaved(row["data"], 85))) for row in rows)
        assert len(copies.people_seen_by(starter)) == known
