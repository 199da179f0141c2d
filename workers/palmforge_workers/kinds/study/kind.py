"""A study's stages, in order."""

import time
from collections.abc import Callable
from typing import Any

from palmforge.errors import InvalidRequestError
from palmforge.manifest import PREVIEW
from palmforge.specs.measuring import condition_name
from palmforge.specs.study import MINUTES, StudySpec
from palmforge_models.measuring.deployment import Calibration, palms_needed, write_deployment
from palmforge_models.measuring.evaluation import Scores
from palmforge_models.measuring.verification import FARS
from palmforge_models.training.launch import require_torch
from palmforge_workers.kinds import evaluation, generator_training, recognizer_training
from palmforge_workers.kinds.shared.publish import publish_model
from palmforge_workers.kinds.study import budget
from palmforge_workers.kinds.study.arms import REAL, SAMPLES, Arm, main_arms
from palmforge_workers.kinds.study.findings import STARTER, best_arm, findings
from palmforge_workers.kinds.study.people import refuse_unfair, split
from palmforge_workers.kinds.study.stages import Journal
from palmforge_workers.kinds.synthesis import kind as synthesis
from palmforge_workers.runtime.catalog import Catalog
from palmforge_workers.runtime.context import Context
from palmforge_workers.runtime.kind import Kind

_GENERATOR, _RECOGNIZER = generator_training.KIND, recognizer_training.KIND
_TRIAL_IDENTITIES = 64
_DEBUG_SIZES = [16]


def admit(spec: StudySpec, catalog: Catalog) -> StudySpec:
    if spec.preset == "standard":
        spec = spec.model_copy(update={"minutes": spec.minutes or MINUTES})
    refuse_unfair(spec, catalog, *split(spec, catalog))
    return spec


def total(spec: StudySpec) -> int:
    return round(60 * (spec.minutes or 0))


class _Study:
    """Every method may be called again in a later attempt, and then gives the same at no cost."""

    def __init__(self, spec: StudySpec, context: Context) -> None:
        self.spec, self.context, self.journal = spec, context, Journal(context, total(spec))
        self.trained, self.held = split(spec, context)
        self.condition = condition_name(spec.condition)
        self.notes: list[str] = []
        self.hastes: list[budget.Haste | None] = []
        self._training = {"preset": spec.preset, "seed": spec.seed}

    def starter_scores(self) -> tuple[Scores | None, float]:
        """With the seconds that they took. This comes first, so palms that cannot be scored fail at once."""

        def score() -> Scores | None:
            try:
                return self._score(STARTER, STARTER)
            except InvalidRequestError as error:
                if error.code != "training_overlap":
                    raise
                return None

        return self._timed(STARTER, score)

    def generator(self) -> tuple[str, int | None]:
        """Its id, and its steps if it is trained here."""
        if self.spec.generator:
            return self.spec.generator, None
        # All that a default recogniser sees of it.
        fields = {
            "datasets": self.trained.parts,
            "region": "roi",
            "channels": 1,
            "size": 128,
            **self._training,
        }
        with self.journal.stage("generator", "training the generator") as stage:
            steps = standard = stage.admit(_GENERATOR, fields).steps
            if self.spec.minutes:
                speed = self._speed(_GENERATOR, fields)
                steps = budget.generator_steps(self.journal.budget, speed, standard)
                self.hastes.append(budget.generator_haste(steps, speed, standard))
            return stage.make(_GENERATOR, fields | {"steps": steps}), steps

    def plan(self, generator: str, scoring: float | None) -> budget.Plan:
        fields = {"datasets": self.trained.parts, **self._training}
        standard = _RECOGNIZER.admit(_RECOGNIZER.spec.parse(fields), self.context)
        assert standard.steps and standard.batch_size
        if not self.spec.minutes:
            self.hastes.append(budget.Haste("recognisers", standard.steps))
            return budget.Plan(standard.steps, _DEBUG_SIZES)
        _, making = self._timed("making", lambda: self.synthetic(generator, _TRIAL_IDENTITIES))
        speed = self._speed(_RECOGNIZER, fields)
        # With no evaluation to go by: scoring an image twice costs about as much as training on it once.
        scoring = scoring or self.held.images * speed.step / standard.batch_size
        costs = budget.Costs(speed, scoring, making / _TRIAL_IDENTITIES, standard.steps, standard.batch_size)
        plan = budget.Plan(*self.journal.once("plan", lambda: costs.plan(self.journal.left)))
        self.hastes.append(costs.haste(plan.steps))
        return plan

    def synthetic(self, generator: str, identities: int) -> str:
        counts = {"identities": identities, "samples_per_identity": SAMPLES}
        with self.journal.stage(f"made-{identities}", f"making {identities:,} identities") as stage:
            dataset = stage.make(synthesis.KIND, {"model": generator, "seed": self.spec.seed, **counts})
            if preview := stage.dataset_file(dataset, PREVIEW):
                self.context.save_file(PREVIEW, preview)
        return dataset

    def arms(self, plan: budget.Plan, synthetic: str) -> dict[Arm, tuple[str, Scores]]:
        """Each one's model and scores. Those that the verdict does not need give way if time runs short."""
        (real, alone, both), done, seconds = main_arms(plan.sizes[0]), {}, 0.0
        for arm in [real, both, alone, *(Arm(True, size) for size in plan.sizes[1:])]:
            if arm in (real, both) or self._has_time(arm, seconds):
                done[arm], seconds = self._arm(arm, plan.steps, synthetic)
            else:
                self.notes.append(f"There was no time left for the arm {arm.name}.")
        return done

    def publish(self, model: str, scores: Scores) -> Calibration:
        calibration = Calibration.of(scores, self.context.job_id)
        if not calibration.thresholds:
            self.notes.append(
                f"The model has no login threshold: that takes {palms_needed(max(FARS.values()))} palms "
                f"with four photos each, and {scores['identities']:,} were held back. Evaluate it on more."
            )
        with self.journal.stage("best", "keeping the best model") as stage:
            stage.progress(0)
            folder = stage.model_folder(model)
            write_deployment(folder, calibration)
            publish_model(self.context, folder, self.spec.name, self.spec.imports)
        return calibration

    def _arm(self, arm: Arm, steps: int, synthetic: str) -> tuple[tuple[str, Scores], float]:
        fields = {"datasets": arm.parts(self.trained.parts, synthetic), "steps": steps, **self._training}

        def train_and_score() -> tuple[str, Scores]:
            with self.journal.stage(arm.name, f"training {arm.name}") as stage:
                model = stage.make(_RECOGNIZER, fields)
            return model, self._score(model, arm.name)

        return self._timed(f"{arm.name}/scored", train_and_score)

    def _has_time(self, arm: Arm, seconds: float) -> bool:
        """Whether the study would end nearer to its budget with this arm than without."""
        journal = self.journal
        return not journal.budget or journal.once(f"{arm.name}/wanted", lambda: journal.left > seconds / 2)

    def _score(self, model: str, name: str) -> Scores:
        fields = {"model": model, "datasets": self.held.parts, "conditions": [self.spec.condition]}
        with self.journal.stage("scoring", f"scoring {name}") as stage:
            return evaluation.score(stage.admit(evaluation.KIND, fields), stage)

    def _speed(self, kind: Kind[Any], fields: dict[str, Any]) -> budget.Speed:
        name, seconds = f"{kind.name}-trial", budget.trial_seconds(self.journal.budget)
        with self.journal.stage(name, "timing this machine") as stage:
            return budget.Speed(*self.journal.once(name, lambda: stage.time_training(kind, fields, seconds)))

    def _timed(self, name: str, work: Callable[[], Any]) -> tuple[Any, float]:
        """The result, and the seconds that the attempt which finished it spent on it."""
        began = time.monotonic()
        result, seconds = self.journal.once(name, lambda: [work(), time.monotonic() - began])
        return result, seconds


def run(spec: StudySpec, context: Context) -> dict[str, Any]:
    require_torch()
    study = _Study(spec, context)
    starter, scoring = study.starter_scores()
    generator, generator_steps = study.generator()
    plan = study.plan(generator, starter and scoring)
    arms = study.arms(plan, study.synthetic(generator, plan.sizes[0]))
    scored = {arm: scores for arm, (_, scores) in arms.items()}
    calibration = study.publish(*arms[best_arm(scored, study.condition)])

    seconds = max(round(study.journal.spent), 1)
    context.progress(seconds, seconds, {})
    return findings(scored, study.condition, starter, list(filter(None, study.hastes))) | {
        "notes": study.notes,
        "method": context.card(spec.generator).method if spec.generator else "diffusion",
        "thresholds": calibration.thresholds,
        "people": {"trained": len(study.trained.shown.people), "held_back": scored[REAL]["people"]},
        "steps": plan.steps,
        "generator_steps": generator_steps,
        "seconds": seconds,
    }


KIND = Kind("study", "Find out whether synthetic data helps", "training", StudySpec, admit, run, total=total)
