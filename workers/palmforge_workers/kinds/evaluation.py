"""Scores a recogniser, or CompCode, on people whom it has not seen, and records its thresholds."""

from typing import Any

import numpy as np

from palmforge.errors import InvalidRequestError
from palmforge.specs.measuring import COMPCODE, EvaluationSpec, condition_name
from palmforge.specs.subsets import Subset
from palmforge.specs.variation import plain
from palmforge.splits import FOLDS
from palmforge_models.capture.camera import Camera
from palmforge_models.capture.strengths import strengths_of
from palmforge_models.card import DEPLOYMENT, Region
from palmforge_models.matchers.compcode import CompCode
from palmforge_models.matchers.embedder import Embedder
from palmforge_models.measuring.deployment import Calibration, Deployment
from palmforge_models.measuring.evaluation import Scores, evaluate
from palmforge_models.measuring.pairing import Pairing, pair_up
from palmforge_workers.kinds.shared.gathering import gather
from palmforge_workers.kinds.shared.lineages import model_lineage, refuse_overlap
from palmforge_workers.kinds.shared.pooling import Pool
from palmforge_workers.kinds.shared.selection import Selection, recognizer_card, require_identities
from palmforge_workers.runtime.catalog import Catalog
from palmforge_workers.runtime.context import Context
from palmforge_workers.runtime.kind import Kind

MOST_IMAGES, MOST_COMPCODE_IMAGES = 200_000, 14_000


def _selections(spec: EvaluationSpec, catalog: Catalog, fold: int | None = None) -> list[Selection]:
    """The enrolled datasets, then the probes. With a `fold`, only that fold of them."""
    split = spec.protocol.startswith("open-set") or fold is not None
    side = {"protocol": spec.protocol, "part": "test", "fold": fold} if split else {}
    return [
        Selection(catalog, part.dataset, (part.subset or Subset()).model_copy(update=side))
        for part in spec.enrolled_parts() + spec.probe_parts()
    ]


def _region(spec: EvaluationSpec, catalog: Catalog) -> Region:
    return "roi" if spec.model == COMPCODE else recognizer_card(catalog, spec.model).region


def _require_size(spec: EvaluationSpec, images: int) -> None:
    if images > (most := MOST_COMPCODE_IMAGES if spec.model == COMPCODE else MOST_IMAGES):
        raise InvalidRequestError(
            f"An evaluation of {spec.model} takes at most {most:,} images, not {images:,}. Name a `subset`."
        )


def _why_not_calibrate(spec: EvaluationSpec, catalog: Catalog, selections: list[Selection]) -> str | None:
    if spec.model == COMPCODE or catalog.model(spec.model).starter:
        return f"{spec.model} ships with Palmforge. Give `palmforge.Recognizer` the `threshold` instead"
    if spec.protocol == "closed-set":
        return "the closed-set protocol tests people whom the model may know"
    if any(selection.dataset.synthetic for selection in selections):
        return "synthetic palms do not say how alike real strangers are"
    return None


def admit(spec: EvaluationSpec, catalog: Catalog) -> EvaluationSpec:
    selections = _selections(spec, catalog)
    require_identities(selections, "An evaluation")
    whole = [each for each in selections if each.subset == Subset()]
    _require_size(spec, sum(each.dataset.samples - each.dataset.unlabelled for each in whole))
    if spec.calibrate and (reason := _why_not_calibrate(spec, catalog, selections)):
        raise InvalidRequestError(f"`calibrate` cannot record thresholds: {reason}.")
    closed = spec.protocol == "closed-set"
    for selection in selections:
        selection.require_region(_region(spec, catalog))
        # Whom a subset of identities shows, and which images a fold holds, is known only from the shards.
        known = (selection in whole and spec.fold is None) if closed else not selection.subset.identities
        if known and spec.model != COMPCODE:
            refuse_overlap(catalog, spec.model, selection.shown, by_image=closed)
    return spec


def score(spec: EvaluationSpec, context: Context) -> Scores:
    """The scores of an admitted spec, with the resamples that a paired comparison needs."""
    region = _region(spec, context)
    pool = Pool.gather(context, _selections(spec, context), region)
    _require_size(spec, len(pool.palms))
    if spec.model != COMPCODE:
        tested = pool.shown
        if spec.fold is not None:
            tested = gather(context, _selections(spec, context, spec.fold), region, labelled=True).shown
        closed = spec.protocol == "closed-set"
        refuse_overlap(context, spec.model, tested, by_image=closed, samples=context.samples)

    def on_progress(done: int, total: int) -> None:
        context.progress(done, total, {"stage": "matching"})
        context.check()

    scores = evaluate(
        CompCode() if spec.model == COMPCODE else Embedder(context.model_folder(spec.model), context.device),
        pool.palms,
        _pairing(spec, pool),
        shake=spec.shake,
        conditions={
            condition_name(each): Camera(strengths_of(plain(each)), whole_hand=region == "hand")
            for each in spec.conditions
        },
        columns={column: pool.column(column) for column in spec.by},
        name=pool.name,
        on_progress=on_progress,
    )
    _refuse_split_collection(scores)
    if spec.model != COMPCODE and not model_lineage(context, spec.model).known:
        scores["notes"].append(
            "The model was trained elsewhere, so nothing shows that these people are new to it."
        )
    return scores


def _pairing(spec: EvaluationSpec, pool: Pool) -> Pairing:
    folds = pool.numbers[:, 1] % FOLDS if spec.protocol == "closed-set" else None
    probes = None if spec.fold is None else pool.numbers[:, 1] % FOLDS == spec.fold
    if spec.probes:
        probes, identities = pool.sources >= len(spec.enrolled_parts()), pool.palms.rows["identity"]
        if not np.isin(identities[probes], identities[~probes]).any():
            raise InvalidRequestError(
                "No probe is another photo of an enrolled palm. Imports share their labels only if they are "
                "given the same `collection`."
            )
    return pair_up(
        pool.palms, sources=pool.sources, probes=probes, folds=folds, enrol_at_random=spec.enrol == "random"
    )


def _refuse_split_collection(scores: Scores) -> None:
    """Stop if the likest strangers are namesakes in two datasets, since they are then no strangers."""
    worst = [pair["images"] for pair in scores["worst_pairs"]["impostor"]]
    namesakes = [(a, b) for a, b in worst if a["dataset"] != b["dataset"] and a["label"] == b["label"] != ""]
    if 2 * len(namesakes) > len(worst):
        first, second = namesakes[0]
        raise InvalidRequestError(
            f"Datasets {first['dataset']} and {second['dataset']} seem to show the same palms under the same "
            "labels, which count as different people. Import both with the same `collection`."
        )


def run(spec: EvaluationSpec, context: Context) -> dict[str, Any]:
    scores = score(spec, context)
    conditions = {name: _without_resamples(figures) for name, figures in scores["conditions"].items()}
    return _without_resamples(scores) | {
        "conditions": conditions,
        "calibrated": _calibrate(spec, context, scores),
    }


def _without_resamples(figures: Any) -> dict[str, Any]:
    return {name: value for name, value in figures.items() if name != "resamples"}


def _calibrate(spec: EvaluationSpec, context: Context, scores: Scores) -> bool:
    """Put the thresholds in the model's download, and say whether that was done."""
    if spec.calibrate is False or _why_not_calibrate(spec, context, _selections(spec, context)):
        return False
    calibration, stored = Calibration.of(scores, context.job_id), context.model_file(spec.model, DEPLOYMENT)
    if not spec.calibrate and stored and not calibration.outweighs(Deployment.parse(stored).calibration):
        return False
    content = Deployment.of(context.model_folder(spec.model), calibration).encode()
    context.result.files.append(context.store(spec.model, DEPLOYMENT, content))
    return True


KIND = Kind("evaluation", "Score a recogniser", "utility", EvaluationSpec, admit, run)
