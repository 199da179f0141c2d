"""Labelled images of several datasets, which can be named and grouped as their user knows them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from palmforge.errors import InvalidRequestError
from palmforge_models.card import Region
from palmforge_workers.kinds.shared.gathering import Gathered, gather
from palmforge_workers.kinds.shared.selection import Selection
from palmforge_workers.runtime.context import Context

MOST_VALUES = 1000
_LABELS = ("label", "subject", "hand", "session")


@dataclass(frozen=True)
class Pool(Gathered):
    selections: Sequence[Selection]

    @classmethod
    def gather(cls, context: Context, selections: Sequence[Selection], region: Region) -> Pool:
        """A synthetic image that two selections hold, as a dataset and its extension do, is taken once."""
        found = gather(context, selections, region, labelled=True, keep_meta=True)
        origins = [each.dataset.synthesis for each in selections]
        makers = [each and (each.method, each.seed) for each in origins]
        maker = np.array([makers.index(each) for each in makers])[found.sources]
        sample = np.where(found.palms.rows["real"], -1 - np.arange(len(maker)), found.numbers[:, 1])
        keys = np.c_[maker, found.palms.rows["identity"], sample]
        kept = np.sort(np.unique(keys, axis=0, return_index=True)[1])
        metas = [found.metas[number] for number in kept]
        return cls(
            found.palms.select(kept), found.shown, found.numbers[kept], found.sources[kept], metas, selections
        )

    def dataset_of(self, number: int) -> str:
        return self.selections[self.sources[number]].dataset.id

    def name(self, number: int) -> dict[str, Any]:
        identity, sample = self.numbers[number].tolist()
        texts = {field: self.metas[number].get(field, "") for field in ("label", "path")}
        return {"dataset": self.dataset_of(number), "identity": identity, "sample": sample, **texts}

    def column(self, name: str) -> list[str]:
        """Each image's value of a label column. Its name may be spelt as in the user's table."""
        numbers = range(len(self.metas))
        known = {column for number in numbers for column, value in self._labels(number).items() if value}
        spellings = [column for column in known if _plain(column) == _plain(name)]
        if not spellings:
            raise InvalidRequestError(
                f"No image has a label {name!r}. They have: {', '.join(sorted(known))}."
            )
        column = name if name in known else min(spellings)
        values = [self._labels(number).get(column, "") for number in numbers]
        if (count := len(set(values))) > MOST_VALUES:
            raise InvalidRequestError(
                f"`by` takes {MOST_VALUES:,} values of a column, and {name!r} has {count:,}."
            )
        return values

    def _labels(self, number: int) -> dict[str, str]:
        meta = self.metas[number]
        own = {field: str(meta.get(field, "")) for field in _LABELS}
        identity = own["label"] or str(self.numbers[number, 0])
        return {"dataset": self.dataset_of(number), "identity": identity, **own, **meta.get("columns", {})}


def _plain(column: str) -> str:
    return "".join(filter(str.isalnum, column.lower()))
