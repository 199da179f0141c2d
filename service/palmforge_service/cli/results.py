"""A finished job as text. Any kind's output is outlined, and some have a form that reads better."""

from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from typing import Any

from palmforge.resources import Job
from palmforge_service.cli.study_results import describe_study
from palmforge_service.cli.text import outline, plain, printable, table

Output = Mapping[str, Any]
_WORST_SHOWN = 3
_FIGURES = (
    "identities.distinct",
    "identities.examined",
    "identities.mean_similarity",
    "consistency.similarity.mean",
    "consistency.stray_share",
    "variety.brightness",
    "variety.pixels",
    "texture.contrast",
    "texture.coverage",
    "texture.grain",
    "realism.fid",
    "realism.kid",
)


def describe(job: Job, **more: Any) -> Iterator[str]:
    yield from outline({"job": job.id, "status": job.status})
    if job.output:
        yield from _FORMS.get(job.kind, outline)(job.output)
    yield from outline({"seed": job.input.get("seed"), **more})


def remarks(job: Job) -> Iterator[str]:
    """What the user should look into: the files that an import left out or doubts."""
    output, file = job.output or {}, f"palmforge jobs file {job.id}"
    skipped = output.get("skipped", [])
    yield from (printable(f"skipped {each['path']}: {each['reason']}") for each in skipped)
    if (more := sum(output.get(count, 0) for count in ("rejected", "missing", "ignored")) - len(skipped)) > 0:
        yield f"and {more:,} more, in the job's files refused.json and ignored.json."
    if output.get("rejected"):
        yield f"`{file} refused.json` explains each refusal."
    if strays := output.get("strays"):
        yield f"{strays:,} photos do not look like their labels: see `{file} strays.json`."


def describe_report(report: Output) -> Iterator[str]:
    yield from outline({name: report.get(name) for name in ("verdict", "findings")})
    rows = [(path, _at(report, path), _at(report, f"real.{path}")) for path in _FIGURES]
    yield from _section(("figure", "this", "real"), [row for row in rows if row[1] is not None])
    rest = {"real palms": _at(report, "real.source"), "leakage": report.get("leakage")}
    yield from outline(rest | {"notes": report.get("notes")})


def _describe_scores(scores: Output) -> Iterator[str]:
    def with_interval(name: str, far: str | None = None) -> str | None:
        value, interval = (each.get(name) for each in (scores, scores.get("intervals") or {}))
        value, interval = (value[far], (interval or {}).get(far)) if far and value else (value, interval)
        bounds = f" (95%: {' to '.join(map(plain, interval))})" if interval else ""
        return None if value is None else plain(value) + bounds

    counts = {name: value for name, value in scores.items() if not isinstance(value, dict | list)}
    rates = {name: with_interval(name) for name in ("eer", "top1")}
    yield from outline(rates | {k: v for k, v in counts.items() if k not in (*rates, "calibrated")})
    yield from outline({"operating_point": scores.get("operating_point")})
    thresholds = scores.get("thresholds", {})
    rows: list[Any] = [
        (far, with_interval("tar_at_far", far), thresholds.get(far)) for far in scores["tar_at_far"]
    ]
    yield from _section(("far", "tar", "threshold"), rows)
    groups = [("condition", scores.get("conditions", {}), ("eer", "top1", "tar", "far"))]
    groups += [
        (name, each, ("people", "images", "tar", "far")) for name, each in scores.get("by", {}).items()
    ]
    for heading, group, columns in groups:
        rows = [(name, *map(figures.get, columns)) for name, figures in group.items()]
        yield from _section((printable(heading), *columns), rows)
    rows = [
        (kind, pair["score"], *(_image_name(image) for image in pair["images"]))
        for kind, pairs in scores.get("worst_pairs", {}).items()
        for pair in pairs[:_WORST_SHOWN]
    ]
    yield from _section(("worst pair", "score", "one", "other"), rows)
    calibrated = "The thresholds are recorded with the model." if scores.get("calibrated") else None
    yield from outline({"notes": [*filter(None, [calibrated]), *scores.get("notes", [])]})


def _image_name(image: Output) -> str:
    return image["path"] or f"{image['identity']}/{image['sample']}"


def _at(record: Any, path: str) -> Any:
    return reduce(lambda inner, key: (inner or {}).get(key), path.split("."), record)


def _section(headings: tuple[str, ...], rows: list[Any]) -> list[str]:
    return [f"  {line}" for line in table(headings, rows)] if rows else []


_FORMS: dict[str, Callable[[Output], Iterator[str]]] = {
    "import": lambda output: outline({**output, "skipped": None}),
    "evaluation": _describe_scores,
    "study": describe_study,
    "report": lambda output: describe_report(output["report"]),
}
