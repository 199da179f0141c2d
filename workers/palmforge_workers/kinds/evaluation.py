"""Scores a recogniser, or CompCode, on people whom it has not seen."""

from typing import Any

from palmforge.errors import InvalidRequestError
from palmforge.specs.measuring import COMPCODE, EvaluationSpec
from palmforge.specs.subsets import Subset
from palmforge_models.card import Region
from palmforge_models.lineage import Lineage
from palmforge_models.matchers.compcode import CompCode
from palmforge_models.matchers.recognizer import Recognizer
from palmforge_models.measuring.evaluation import MOST_IMAGES, evaluate
from palmforge_workers.kinds.shared.gathering import gather
from palmforge_workers.kinds.shared.selection import (
    FOLDS,
    Selection,
    model_lineage,
    recognizer_card,
    require_identities,
)
from palmforge_workers.runtime.catalog import Catalog
from palmforge_workers.runtime.context import Context
from palmforge_workers.runtime.kind import Kind


def _selection(spec: EvaluationSpec, catalog: Catalog) -> Selection:
    subset = spec.subset or Subset()
    if spec.protocol.startswith("open-set"):
        subset = subset.model_copy(update={"protocol": spec.protocol, "part": "test"})
    return Selection(catalog, spec.dataset, subset)


def _region(spec: EvaluationSpec, catalog: Catalog) -> Region:
    return "roi" if spec.model == COMPCODE else recognizer_card(catalog, spec.model).region


def _refuse_overlap(spec: EvaluationSpec, catalog: Catalog, tested: Lineage) -> None:
    if spec.model == COMPCODE or spec.protocol == "closed-set":
        return
    trained = model_lineage(catalog, spec.model)
    if people := tested.people_seen_by(trained):
        seen = f"{len(people)} of the {len(tested.people)} people to be tested"
    elif set(tested.seeds) & set(trained.seeds):
        seen = "synthetic identities of the same seed"
    else:
        return
    raise InvalidRequestError(
        f"Model {spec.model}, or the generator behind its data, was trained on {seen}, so the scores would "
        "flatter it. Test on other people, train on an open-set protocol's subset, or use closed-set.",
        code="training_overlap",
    )


def admit(spec: EvaluationSpec, catalog: Catalog) -> EvaluationSpec:
    selection = _selection(spec, catalog)
    selection.require_region(_region(spec, catalog))
    require_identities([selection], "An evaluation")
    labelled = selection.dataset.samples - selection.dataset.unlabelled
    if selection.subset == Subset() and labelled > MOST_IMAGES:
        raise InvalidRequestError(
            f"An evaluation takes at most {MOST_IMAGES:,} images, not {labelled:,}. Name a `subset`."
        )
    if not selection.subset.identities:  # Whose those identities are shows only in the shards.
        _refuse_overlap(spec, catalog, selection.shown)
    return spec


def run(spec: EvaluationSpec, context: Context) -> dict[str, Any]:
    gathered = gather(context, [_selection(spec, context)], _region(spec, context), labelled=True)
    _refuse_overlap(spec, context, gathered.shown)

    def on_progress(done: int, total: int) -> None:
        context.progress(min(done, total), total, {"stage": "matching"})
        context.check()

    return evaluate(
        CompCode()
        if spec.model == COMPCODE
        else Recognizer(context.model_folder(spec.model), context.device),
        gathered.palms,
        folds=gathered.numbers[:, 1] % FOLDS if spec.protocol == "closed-set" else None,
        test_fold=spec.fold,
        shake=spec.shake,
        on_progress=on_progress,
    )


KIND = Kind("evaluation", "Score a recogniser", "utility", EvaluationSpec, admit, run)
