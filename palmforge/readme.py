"""A dataset's README, whose header tells Hugging Face `datasets` which files are data."""

import json
import re

from palmforge.manifest import PREVIEW
from palmforge.resources import Dataset

_TEMPLATE = """\
---
tags: [palmprint, webdataset, {origin}]
configs:
- config_name: default
  data_files:
  - split: train
    path: data/{dataset.id}-train-*.tar
---

# {title}

{dataset.samples:,} {origin} palm images of {dataset.identities:,} identities, made by Palmforge.
They are {dataset.size}×{dataset.size}, {colour}, in {dataset.shards:,} WebDataset shard(s).

{picture}

Each sample has `.{dataset.image_format}` (the image), `.cls` (its identity, from 0) and `.json`.

```python
from datasets import load_dataset

palms = load_dataset("path/to/this/folder", split="train")
```

## Terms

{terms}

## How it was made

{model}

```json
{spec}
```
"""


def dataset_readme(dataset: Dataset) -> str:
    model = dataset.model
    real = "pieced together from real people's palms" if dataset.synthetic else "real people's palms"
    return _TEMPLATE.format(
        dataset=dataset,
        title=_plain(dataset.name) if dataset.name else dataset.id,
        origin="synthetic" if dataset.synthetic else "real",
        colour="grey" if dataset.channels == 1 else "colour",
        picture=f"These are {real}. Treat them as private."
        if dataset.private
        else f"![One identity a row]({PREVIEW})",
        terms="\n".join(f"- {_plain(term)}" for term in dataset.terms) or "None are recorded.",
        model=f"With the model `{model.id}` (SHA-256 `{model.digest}`), from this spec:"
        if model
        else "From this spec:",
        spec=json.dumps(dataset.spec, indent=2),
    )


def _plain(text: str) -> str:
    """Keep a user's text from being read as Markdown or HTML."""
    return re.sub(r"[\\`*_\[\]<>&#|~]", r"\\\g<0>", " ".join(text.split()))
