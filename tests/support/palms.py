"""Synthetic stand-ins for real palms, so that tests of training and measuring need no data."""

import io
import itertools
import zipfile
from functools import cache

import cv2
import numpy as np

from palmforge_models.palms import Palm, pack_palms
from palmforge_models.starters import STARTERS
from palmforge_models.synthesis import Synthesizer


@cache
def stand_ins(identities, samples, seed=7, method="rpg"):
    synthesizer = Synthesizer(method, STARTERS[f"starter-{method}"], {}, seed, threads=1)
    pairs = itertools.product(range(identities), range(samples))
    return list(synthesizer.samples(synthesizer.plan(identities), pairs, "png"))


def packed(folder, identities=8, samples=4, **choices):
    """Two palms a person, captured in two sessions."""
    made = stand_ins(identities, samples, **choices)
    palms = (Palm(s.data, s.identity, s.identity // 2, s.sample % 2, flipped=s.who.flipped) for s in made)
    return pack_palms(palms, folder)


def resaved(content, quality):
    image = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def crops_zip(identities, samples=4, seed=7, prefix="", quality=None):
    """The same as an upload. `identities` is a range of the stand-ins. `quality` re-saves them."""
    content = io.BytesIO()
    labels = ["path,identity,subject,session"]
    with zipfile.ZipFile(content, "w") as archive:
        for made in stand_ins(identities.stop, samples, seed):
            if made.identity in identities:
                path = f"{made.identity}/{made.sample}.{'jpg' if quality else 'png'}"
                archive.writestr(path, resaved(made.data, quality) if quality else made.data)
                labels.append(
                    f"{path},{prefix}{made.identity},{prefix}{made.identity // 2},{made.sample % 2}"
                )
        archive.writestr("labels.csv", "\n".join(labels))
    return content.getvalue()
