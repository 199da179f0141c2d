"""Reports on a dataset. A figure that cannot be given is null, and `notes` says why."""

import contextlib
from typing import Any

import numpy as np

from palmforge.errors import InvalidRequestError, NotFoundError
from palmforge.specs.measuring import ReportSpec
from palmforge.specs.subsets import Subset
from palmforge_models.matchers.recognizer import Recognizer
from palmforge_models.measuring import quality
from palmforge_models.measuring.quality import Embedded
from palmforge_models.sheets import contact_sheet
from palmforge_workers.kinds.shared.gathering import gather
from palmforge_workers.kinds.shared.publish import publish_report
from palmforge_workers.kinds.shared.selection import Selection, recognizer_card, require_identities
from palmforge_workers.runtime.catalog import Catalog
from palmforge_workers.runtime.context import Context
from palmforge_workers.runtime.kind import Kind

_EXAMINED = {"identities": 5000, "samples_per_identity": 4}
_MATCH_PERCENTILE = 5


def _real(catalog: Catalog, dataset_id: str, subset: Subset | None = None) -> Selection:
    selection = Selection(catalog, dataset_id, (subset or Subset()).model_copy(update=_EXAMINED))
    if selection.dataset.synthetic:
        raise InvalidRequestError(
            f"Dataset {dataset_id} is synthetic, and real palms are needed to compare with."
        )
    require_identities([selection], f"A comparison with dataset {dataset_id}")
    return selection


def _training_palms(catalog: Catalog, dataset_id: str, examined: Selection) -> Selection:
    """The people of a dataset whom the generator behind the examined one was trained on."""
    selection = _real(catalog, dataset_id)
    selection.shown = selection.shown.only(selection.shown.people_seen_by(examined.ancestry))
    if not selection.shown.people:
        raise InvalidRequestError(f"No generator behind {examined.dataset.id} was trained on {dataset_id}.")
    return selection


def admit(spec: ReportSpec, catalog: Catalog) -> ReportSpec:
    examined = Selection(catalog, spec.dataset)
    require_identities([examined], "A report")
    selections = [examined]
    if spec.reference:
        selections.append(_real(catalog, spec.reference, spec.reference_subset))
    if spec.training_dataset:
        selections.append(_training_palms(catalog, spec.training_dataset, examined))
    elif generator := examined.dataset.model:
        with contextlib.suppress(NotFoundError, InvalidRequestError):  # Deleted since, or unlabelled.
            for dataset_id in catalog.model(generator.id).datasets:
                _training_palms(catalog, dataset_id, examined)
                spec = spec.model_copy(update={"training_dataset": dataset_id})
    for selection in selections:
        selection.require_region(recognizer_card(catalog, spec.model).region)
    return spec


def run(spec: ReportSpec, context: Context) -> dict[str, Any]:
    recognizer = Recognizer(context.model_folder(spec.model), context.device)
    region = recognizer_card(context, spec.model).region
    done = total = 0

    def advance(count: int) -> None:
        nonlocal done
        done += count
        context.progress(done, total, {"stage": "embedding"})
        context.check()

    def embed(selection: Selection) -> tuple[Embedded, np.ndarray]:
        nonlocal total
        gathered = gather(context, [selection], region, labelled=True)
        total += len(gathered.palms)
        return Embedded.of(recognizer, gathered.palms, advance), gathered.numbers[:, 0]

    examined = Selection(context, spec.dataset, Subset.parse(_EXAMINED))
    data, identities = embed(examined)
    report: dict[str, Any] = {"format_version": 1, "dataset": spec.dataset, "recognizer": spec.model}
    report |= {
        "images_examined": len(data.palms),
        "consistency": quality.consistency(data),
        "variety": quality.variety(data),
    }
    report |= {"identities": None, "closest_pairs": [], "realism": None, "leakage": None, "notes": []}

    reference = _real(context, spec.reference, spec.reference_subset) if spec.reference else None
    real = embed(reference)[0] if reference else None
    # Two identities are one when they are as alike as the less similar captures of a single palm.
    genuine = quality.genuine_scores(data)
    if not len(genuine) and real:
        genuine = quality.genuine_scores(real)
    if len(genuine):
        report["identities"], pairs = quality.distinctness(
            data, float(np.percentile(genuine, _MATCH_PERCENTILE))
        )
        report["closest_pairs"] = _closest_pairs(context, data, identities, pairs, examined.dataset.synthetic)
    else:
        report["notes"].append("With one image an identity, counting distinct ones needs a `reference`.")

    if real:
        report["realism"] = {
            "extractor": spec.model,
            "reference": spec.reference,
            **quality.realism(data, real),
        }
    else:
        report["notes"].append("FID, KID and leakage need a `reference` dataset of real palms.")
    if real and reference and examined.ancestry.people:
        if not spec.training_dataset:
            report["notes"].append("Leakage needs the generator's `training_dataset`.")
        elif reference.shown.people_seen_by(examined.ancestry):
            report["notes"].append(
                "Leakage needs a `reference` of people whom the generator was not trained on."
            )
        else:
            training = embed(_training_palms(context, spec.training_dataset, examined))[0]
            report["leakage"] = quality.leakage(data, training, real)
    if examined.dataset.spec.get("options", {}).get("donors") == "real":
        report["notes"].append(
            "Its images are pieced together from real palms, which can be picked out whatever `leakage` says."
        )
    publish_report(context, spec.dataset, report)
    return {"dataset": spec.dataset, "report": report}


def _closest_pairs(
    context: Context, data: Embedded, identities: np.ndarray, pairs: list[tuple[int, int, float]], show: bool
) -> list[dict[str, Any]]:
    """Real palms are listed but never shown."""
    groups, listed = data.groups(), []
    for rank, (first, second, similarity) in enumerate(pairs):
        numbers = [groups[first][0], groups[second][0]]
        picture = f"closest-{rank}.png" if show else None
        if picture:
            context.save_file(picture, contact_sheet(data.palms.images(128, 3, numbers), columns=2))
        listed.append(
            {"identities": identities[numbers].tolist(), "similarity": similarity, "picture": picture}
        )
    return listed


KIND = Kind("report", "Report on a dataset", "utility", ReportSpec, admit, run)
