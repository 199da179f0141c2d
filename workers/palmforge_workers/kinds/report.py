"""Reports on a dataset. A figure that cannot be given is null, and `notes` says why."""

import contextlib
from collections.abc import Callable, Sequence
from functools import reduce
from operator import or_
from typing import Any

import numpy as np

from palmforge.errors import InvalidRequestError, NotFoundError
from palmforge.meta import person_key
from palmforge.specs.measuring import REPORT_LIMITS, ReportSpec
from palmforge.specs.subsets import DatasetPart, Subset
from palmforge_models.card import Region
from palmforge_models.errors import InputError
from palmforge_models.hand_shapes.leakage import Hands, outline_leakage
from palmforge_models.lineage import Lineage
from palmforge_models.matchers.embedder import Embedder
from palmforge_models.measuring import quality
from palmforge_models.measuring.baseline import read_baseline
from palmforge_models.measuring.pieces import piece_leakage, spread
from palmforge_models.measuring.quality import Embeddings
from palmforge_models.measuring.texture import SIDE
from palmforge_models.measuring.verdict import judge
from palmforge_models.palms import Palms
from palmforge_models.sheets import contact_sheet
from palmforge_models.starters import STARTERS
from palmforge_workers.kinds.shared.pooling import Pool
from palmforge_workers.kinds.shared.publish import publish_report
from palmforge_workers.kinds.shared.selection import Selection, recognizer_card, require_identities
from palmforge_workers.runtime.catalog import Catalog
from palmforge_workers.runtime.context import Context
from palmforge_workers.runtime.kind import Kind

_MOST_OUTLINES = 2000


def _selections(catalog: Catalog, parts: Sequence[DatasetPart]) -> list[Selection]:
    """Several datasets share the limit on identities."""
    limits = REPORT_LIMITS | {"identities": REPORT_LIMITS["identities"] // max(len(parts), 1)}
    subsets = ((part.subset or Subset()).model_dump(exclude_none=True) for part in parts)
    return [
        Selection(catalog, part.dataset, Subset(**limits | own))
        for part, own in zip(parts, subsets, strict=True)
    ]


def _real(catalog: Catalog, parts: Sequence[DatasetPart]) -> list[Selection]:
    selections = _selections(catalog, parts)
    for selection in selections:
        if selection.dataset.synthetic:
            raise InvalidRequestError(
                f"Dataset {selection.dataset.id} is synthetic, and real palms are needed to compare with."
            )
        require_identities([selection], f"A comparison with dataset {selection.dataset.id}")
    return selections


def _ancestry(examined: Sequence[Selection]) -> Lineage:
    return reduce(or_, (each.ancestry for each in examined))


def _training(
    catalog: Catalog, parts: Sequence[DatasetPart], examined: Sequence[Selection]
) -> list[Selection]:
    """The people of these datasets whom a generator behind the examined ones was trained on."""
    selections, ancestry = _real(catalog, parts), _ancestry(examined)
    for selection in selections:
        # A generator that was trained elsewhere has no record, so the user's word stands.
        if ancestry.has_people or not any(each.dataset.model for each in examined):
            selection.shown = selection.shown.only(selection.shown.people_seen_by(ancestry))
        if not selection.shown.people:
            names = ", ".join(each.dataset.id for each in examined)
            raise InvalidRequestError(f"No generator behind {names} was trained on {selection.dataset.id}.")
    return selections


def _recorded_training(catalog: Catalog, examined: Sequence[Selection]) -> list[str]:
    found = set()
    for generator in filter(None, (each.dataset.model for each in examined)):
        for model in catalog.every_model(digest=generator.digest):
            for dataset_id in model.datasets:
                with contextlib.suppress(NotFoundError, InvalidRequestError):  # Deleted since, or unlabelled.
                    _training(catalog, [DatasetPart(dataset=dataset_id)], examined)
                    found.add(dataset_id)
    return sorted(found)


def admit(spec: ReportSpec, catalog: Catalog) -> ReportSpec:
    examined = _selections(catalog, spec.examined_parts())
    require_identities(examined, "A report")
    if not spec.training_parts() and (recorded := _recorded_training(catalog, examined)):
        found = (
            {"training_dataset": recorded[0]} if len(recorded) == 1 else {"training_datasets": recorded[:20]}
        )
        spec = spec.model_copy(update=found)
    real = _real(catalog, spec.reference_parts()) + _training(catalog, spec.training_parts(), examined)
    for selection in examined + real:
        selection.require_region(recognizer_card(catalog, spec.model).region)
    return spec


class _Reporter:
    def __init__(self, spec: ReportSpec, context: Context) -> None:
        self._spec, self._context = spec, context
        self._embedder = Embedder(context.model_folder(spec.model), context.device)
        self._examined = _selections(context, spec.examined_parts())
        self._references = _real(context, spec.reference_parts())
        self._training = _training(context, spec.training_parts(), self._examined)
        self._pools: dict[tuple[tuple[Selection, ...], Region], Pool] = {}
        self._notes: list[str] = []
        self._done = self._total = 0

    def report(self) -> dict[str, Any]:
        spec, datasets = self._spec, [each.dataset for each in self._examined]
        data = self._embed(self._examined)
        real, realism = self._embed(self._references) if self._references else None, None
        if real:
            references = ", ".join(each.dataset.id for each in self._references)
            baseline = {"source": references, **quality.summarise(real, None)}
            if distances := quality.realism(data, real):
                realism = {"extractor": spec.model, "reference": references, **distances[0]}
                baseline["realism"] = distances[1]
        else:
            baseline = read_baseline(STARTERS["starter-recognizer"], self._context.model_folder(spec.model))
            self._notes.append("FID and KID need a `reference` dataset of real palms.")
        summary = quality.summarise(data, baseline)
        if not summary["consistency"]:
            self._notes.append("With one image an identity, consistency and variety cannot be measured.")
        if not baseline["identities"]:
            self._notes.append(
                f"Real palms' similarities under {spec.model} need a `reference` with repeats."
            )
        leakage = self._leakage(data, real)
        verdict, findings = judge(
            summary, baseline, leakage, any(d.synthetic and d.private for d in datasets)
        )
        return {
            "format_version": 1,
            "verdict": verdict,
            "findings": findings,
            "dataset": datasets[0].id,
            "datasets": [dataset.id for dataset in datasets],
            "recognizer": spec.model,
            "images_examined": len(data.palms),
            **summary,
            "closest_pairs": self._closest_pairs(data, show=not any(each.private for each in datasets)),
            "realism": realism,
            "leakage": leakage,
            "real": {"realism": None, **baseline},
            "notes": self._notes,
        }

    def _closest_pairs(self, data: Embeddings, show: bool) -> list[dict[str, Any]]:
        """Private palms are listed but never shown."""
        pool, listed = self._pool(self._examined, self._embedder.card.region), []
        for rank, (numbers, similarity) in enumerate(quality.closest_pairs(data)):
            picture = f"closest-{rank}.png" if show else None
            if picture:
                self._context.save_file(
                    picture, contact_sheet(data.palms.images(SIDE, 3, numbers), columns=2)
                )
            listed.append(
                {
                    "datasets": [pool.dataset_of(number) for number in numbers],
                    "identities": pool.numbers[numbers, 0].tolist(),
                    "similarity": similarity,
                    "picture": picture,
                }
            )
        return listed

    def _leakage(self, data: Embeddings, real: Embeddings | None) -> dict[str, Any] | None:
        if not self._training:
            if any(each.dataset.model for each in self._examined):
                self._notes.append(
                    "Leakage was not tested: it needs the generator's labelled `training_dataset`."
                )
            return None
        training, unseen = self._embed(self._training), self._unseen(self._embedder.card.region)
        leakage = quality.whole_palm_leakage(
            data, training, real.select(unseen) if real and len(unseen) else None
        )
        whole_hands = all(each.dataset.region == "hand" for each in self._examined + self._training)
        self._context.progress(self._done, details={"stage": "leakage"})
        return leakage | {
            "pieces": self._unless_too_few(self._pieces),
            "outlines": self._unless_too_few(self._outlines) if whole_hands else None,
        }

    def _pieces(self) -> dict[str, Any]:
        return piece_leakage(*self._leak_sets("roi"), lambda count: self._context.check())

    def _outlines(self) -> dict[str, Any]:
        synthetic, training, unseen = self._leak_sets("hand")
        return outline_leakage(
            _hands(synthetic), _hands(training), _hands(unseen) if unseen else None
        ).model_dump()

    def _unless_too_few(self, test: Callable[[], dict[str, Any]]) -> dict[str, Any] | None:
        try:
            return test()
        except InputError as error:
            self._notes.append(f"Leakage was not fully tested. {error}")
            return None

    def _leak_sets(self, region: Region) -> tuple[Palms, Palms, Palms | None]:
        """The examined images, the training ones, and those of real people whom no generator saw."""
        unseen = self._unseen(region)
        control = self._pool(self._references, region).palms.select(unseen) if len(unseen) else None
        return self._pool(self._examined, region).palms, self._pool(self._training, region).palms, control

    def _unseen(self, region: Region) -> np.ndarray:
        """The reference's images of people whom no generator saw, if there are enough to be a control."""
        if not self._references or (
            region == "hand" and any(r.dataset.region != region for r in self._references)
        ):
            return np.arange(0)
        pool = self._pool(self._references, region)
        seen = set(
            pool.shown.people_seen_by(_ancestry(self._examined) | self._pool(self._training, region).shown)
        )
        enough = len(pool.shown.people) - len(seen) >= 3
        return np.flatnonzero([enough and person_key(meta) not in seen for meta in pool.metas])

    def _pool(self, selections: list[Selection], region: Region) -> Pool:
        if (key := (tuple(selections), region)) not in self._pools:
            self._pools[key] = Pool.gather(self._context, selections, region)
        return self._pools[key]

    def _embed(self, selections: list[Selection]) -> Embeddings:
        palms = self._pool(selections, self._embedder.card.region).palms
        if selections is not self._training and len(np.unique(palms.rows["identity"])) < 2:
            raise InvalidRequestError("A report, and its reference, need labelled images of two identities.")
        self._total += len(palms)
        return Embeddings.of(self._embedder, palms, self._advance)

    def _advance(self, count: int) -> None:
        self._done += count
        self._context.progress(self._done, self._total, {"stage": "embedding"})
        self._context.check()


def _hands(palms: Palms) -> Hands:
    some = spread(palms, _MOST_OUTLINES)
    return some.images(SIDE, 3), some.rows["person"]


def run(spec: ReportSpec, context: Context) -> dict[str, Any]:
    report = _Reporter(spec, context).report()
    (first, *others) = spec.examined_parts()
    if not others and not first.subset:  # A verdict on a part, or on several, is no one dataset's.
        publish_report(context, first.dataset, report)
    return {"dataset": first.dataset, "report": report}


KIND = Kind("report", "Report on a dataset", "utility", ReportSpec, admit, run)
