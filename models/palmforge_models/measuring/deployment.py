"""`deployment.json`: what a recogniser needs besides its graph, to be used with or without Palmforge."""

import base64
import hashlib
import math
from pathlib import Path
from typing import Any, Literal

import cv2
import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from palmforge_models.card import DEPLOYMENT, GRAPH, ModelCard
from palmforge_models.errors import InputError
from palmforge_models.hands import layout
from palmforge_models.matchers.embedder import Embedder
from palmforge_models.measuring.evaluation import Scores
from palmforge_models.measuring.verification import FARS
from palmforge_models.seeds import stream
from palmforge_models.sheets import encode_image

_KNUCKLE_LANDMARKS = [5, 9, 13, 17]


class Calibration(BaseModel):
    """Thresholds, and the real people whom the model never saw that they were measured on."""

    model_config = ConfigDict(allow_inf_nan=False)

    thresholds: dict[Literal[*FARS], float]  # type: ignore[valid-type]
    people: int
    identities: int
    conditions: list[str] = []
    evaluation: str | None = Field(None, description="The job that measured them.")

    @classmethod
    def of(cls, scores: Scores, evaluation: str | None = None) -> Calibration:
        """Each FAR takes its highest threshold under any of the conditions.

        More photos of the same palms add few new strangers, so a FAR needs 1 / FAR pairs of palms as well.
        """
        palm_pairs = scores["identities"] * (scores["identities"] - 1) / 2
        return cls(
            thresholds={
                name: max(each["thresholds"][name] for each in (scores, *scores["conditions"].values()))
                for name in scores["thresholds"]
                if round(palm_pairs * FARS[name], 6) >= 1
            },
            people=scores["people"],
            identities=scores["identities"],
            conditions=list(scores["conditions"]),
            evaluation=evaluation,
        )

    def outweighs(self, other: Calibration | None) -> bool:
        return other is None or (len(self.thresholds), self.people) > (len(other.thresholds), other.people)


class Deployment(BaseModel):
    format_version: Literal[1] = 1
    model_sha256: str
    calibration: Calibration | None = None
    input: dict[str, Any]
    crop: dict[str, Any]
    score: str
    test_vector: dict[str, Any]

    @classmethod
    def of(cls, folder: Path, calibration: Calibration | None) -> Deployment:
        embedder = Embedder(folder)
        card, image = embedder.card, _test_image(embedder.card)
        return cls(
            model_sha256=graph_digest(folder),
            calibration=calibration,
            input={
                "name": "image",
                "dtype": "uint8",
                "shape": ["batch", card.size, card.size, card.channels],
                "colour": "RGB" if card.channels == 3 else "grey: 0.299 R + 0.587 G + 0.114 B",
            },
            crop=_crop_geometry(card),
            score="Scale each `embedding` to length 1. A template is the plain mean of the enrolled ones. "
            "Accept if its dot product with the probe's is at least the threshold for your FAR.",
            test_vector={
                "png_base64": base64.b64encode(encode_image(image, "png")).decode(),
                "least_cosine": 0.999,
                "unit_embedding": embedder.describe(image[None])[0].astype(float).round(6).tolist(),
            },
        )

    @classmethod
    def parse(cls, content: bytes) -> Deployment:
        try:
            return cls.model_validate_json(content)
        except ValidationError as error:
            cause = error.errors()[0]
            where = ".".join(map(str, cause["loc"]))
            raise InputError(f"{DEPLOYMENT} is not valid: {where} {cause['msg']}") from None

    def encode(self) -> bytes:
        return self.model_dump_json(indent=2).encode() + b"\n"


def palms_needed(far: float) -> int:
    """How many palms a calibration takes to have a threshold for this FAR."""
    pairs = 10 ** math.ceil(round(-math.log10(far), 6))
    return math.ceil(0.5 + math.sqrt(0.25 + 2 * pairs))


def graph_digest(folder: Path) -> str:
    with (folder / GRAPH).open("rb") as graph:
        return hashlib.file_digest(graph, "sha256").hexdigest()


def read_calibration(folder: Path) -> Calibration | None:
    if not (folder / DEPLOYMENT).exists():
        return None
    deployment = Deployment.parse((folder / DEPLOYMENT).read_bytes())
    if deployment.model_sha256 != graph_digest(folder):
        raise InputError(
            f"{DEPLOYMENT} was made for another {GRAPH}, so its thresholds do not hold. Remove it."
        )
    return deployment.calibration


def write_deployment(folder: Path, calibration: Calibration | None = None) -> None:
    """With no `calibration`, the one that the folder has is kept."""
    deployment = Deployment.of(folder, calibration or read_calibration(folder))
    (folder / DEPLOYMENT).write_bytes(deployment.encode())


def _crop_geometry(card: ModelCard) -> dict[str, Any]:
    knuckles = np.array(layout.KNUCKLES)
    if card.region == "hand":
        knuckles = knuckles * layout.PALM_SIDE + (layout.PALM_LEFT, layout.PALM_TOP)
    return {
        "method": "Find the palm side of a hand with MediaPipe's 21 hand landmarks. Fit the least-squares "
        "similarity (turn, scale and shift, with a mirror if the thumb is on the right with the fingers up) "
        "that takes `landmarks` to `targets`, and resample the photo with anti-aliasing. Targets are x and "
        "y in input pixels, from the outer corner of the top left pixel.",
        "landmarks": _KNUCKLE_LANDMARKS,
        "targets": (knuckles * card.size).round(3).tolist(),
    }


def _test_image(card: ModelCard) -> np.ndarray:
    """Arcs on grain: enough like a palm to exercise the whole network, and nobody's."""
    rng, side = stream("test vector"), 256
    skin = np.full((side, side), 150, np.uint8)
    for x, y, radius, depth in rng.integers((-99, -99, 90, 15), (355, 355, 300, 60), (24, 4)).tolist():
        cv2.circle(skin, (x, y), radius, (150 - depth,), depth // 15, cv2.LINE_AA)
    grained = cv2.GaussianBlur(skin + rng.normal(0, 12, skin.shape), (0, 0), 1.2)
    grey = cv2.resize(grained, (card.size, card.size), interpolation=cv2.INTER_AREA)
    return (grey[..., None] * (1.15, 0.95, 0.85)[: card.channels]).clip(0, 255).astype(np.uint8)
