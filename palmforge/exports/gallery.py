"""A dataset's images as a page on the owner's own disk, a palm a row, to check crops and labels by eye."""

from collections import defaultdict
from collections.abc import Mapping
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

from palmforge.errors import InvalidRequestError, naming_a_full_disk
from palmforge.manifest import read_dataset, read_manifest
from palmforge.outputs import staged
from palmforge.shards import UNLABELLED, Sample
from palmforge.specs.subsets import Subset
from palmforge.splits import part_of

PAGE = "index.html"
MOST_IMAGES = 50_000
_HEAD = """\
<!doctype html>
<meta charset="utf-8">
<style>
body { font: 14px system-ui; margin: 1rem }
h2 { font-size: 1rem; margin: 1rem 0 .3rem }
figure { display: inline-block; width: 128px; margin: 0 6px 6px 0; vertical-align: top }
figcaption { font-size: 11px; overflow-wrap: anywhere }
</style>
"""


def gallery(
    folder: str | PathLike[str], out: str | PathLike[str], subset: Subset | Mapping[str, Any] | None = None
) -> Path:
    """Write a dataset folder's images and a page of them to the empty folder `out`. Returns the page."""
    folder, out = Path(folder), Path(out)
    manifest = read_manifest(folder)
    subset = subset if isinstance(subset, Subset) else Subset.parse(subset or {})
    part = part_of(manifest, subset, read_dataset(folder))
    figures: dict[int, dict[int, str]] = defaultdict(dict)
    headings = {}
    with naming_a_full_disk(), staged(out, PAGE) as stage:
        (stage / "images").mkdir(mode=0o700)
        for count, sample in enumerate(filter(part.holds, read_dataset(folder)), 1):
            if count > MOST_IMAGES:
                raise InvalidRequestError(f"A page holds at most {MOST_IMAGES:,} images. Name a `subset`.")
            name = f"images/{sample.key}.{manifest.image_format}"
            (stage / name).write_bytes(sample.image)
            headings[sample.identity] = _heading(sample)
            figures[sample.identity][sample.sample] = (
                f'<figure><img src="{name}" width="128" height="128" loading="lazy" alt="">'
                f"<figcaption>{escape(sample.meta.get('path', sample.key))}</figcaption></figure>"
            )
        title = escape(manifest.name or manifest.id)
        lines = [_HEAD, f"<title>{title}</title><h1>{title}</h1>"]
        for identity, row in sorted(figures.items()):
            lines += [f"<h2>{escape(headings[identity])}</h2>", *(row[number] for number in sorted(row))]
        (stage / PAGE).write_text("\n".join(lines), encoding="utf-8")
    return out / PAGE


def _heading(sample: Sample) -> str:
    if sample.identity == UNLABELLED:
        return "Unlabelled"
    labels = filter(None, (sample.meta.get("label"), sample.meta.get("hand")))
    return " · ".join([f"Identity {sample.identity}", *labels])
