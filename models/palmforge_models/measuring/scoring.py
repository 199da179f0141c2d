"""Passes over an evaluation's pairs: tallying them, ranking probes, and counting by a label column."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any

import numpy as np

from palmforge_models.matchers import Matcher
from palmforge_models.measuring.pairing import Block, Pairing
from palmforge_models.measuring.tally import Tally
from palmforge_models.measuring.templates import Advance, Templates

_PROBES, _ENROLLED = 4096, 1024


@dataclass(frozen=True)
class Scorer:
    """`advance` hears of the pairs that were scored."""

    matcher: Matcher
    templates: Templates
    pairing: Pairing
    advance: Advance

    def tally(self) -> tuple[Tally, Tally]:
        """The genuine pairs and the impostor pairs."""
        genuine, impostor = Tally(genuine=True), Tally(genuine=False)
        for block, scores in self._blocks():
            genuine.add(scores, block.genuine, block.rows, block.columns)
            impostor.add(scores, block.impostor, block.rows, block.columns)
        return genuine, impostor

    def identify(self, probes: np.ndarray) -> np.ndarray:
        """Whether each probe is nearer to its own identity's enrolled image than to any other's."""
        identities, hits = self.pairing.identities, []
        for part in map(np.array, batched(probes, _PROBES)):
            templates = self.templates[part]
            own, rival = np.full((2, len(part)), -np.inf)
            for enrolled in map(np.array, batched(self.pairing.enrolled, _ENROLLED)):
                scores = self.matcher.compare(self.templates[enrolled], templates)
                same = identities[enrolled, None] == identities[part]
                own = np.maximum(own, scores.max(axis=0, where=same, initial=-np.inf))
                rival = np.maximum(rival, scores.max(axis=0, where=~same, initial=-np.inf))
                self.advance(scores.size)
            hits.append(own > rival)
        return np.concatenate(hits)

    def by_column(self, columns: Mapping[str, Sequence[str]], threshold: float) -> dict[str, dict[str, Any]]:
        """The rates at one threshold, for each value of each column."""
        groups = {name: _Groups(values) for name, values in columns.items()}
        for block, scores in self._blocks():
            accepted = scores >= threshold
            for each in groups.values():
                each.add(block, accepted)
        return {name: each.rates(self.pairing.people) for name, each in groups.items()}

    def _blocks(self) -> Iterator[tuple[Block, np.ndarray]]:
        columns = None
        for block in self.pairing.blocks():
            if block.columns is not columns:
                columns, targets = block.columns, self.templates[block.columns]
            yield block, self.matcher.compare(self.templates[block.rows], targets)
            self.advance(block.genuine.size)


class _Groups:
    """A genuine pair counts for the value of each of its images, and an impostor pair if both have it."""

    def __init__(self, values: Sequence[str]) -> None:
        self._values, self._of_image = np.unique(values, return_inverse=True)
        self._counts = np.zeros((4, len(self._values)))

    def add(self, block: Block, accepted: np.ndarray) -> None:
        first, second = self._of_image[block.rows], self._of_image[block.columns]
        alike, strangers = first[:, None] == second, block.impostor
        masks = (block.genuine, block.genuine & accepted, strangers & alike, strangers & alike & accepted)
        for counts, mask in zip(self._counts, masks, strict=True):
            counts += np.bincount(first, mask.sum(axis=1), len(counts))
            counts += np.bincount(second, (mask & ~alike).sum(axis=0), len(counts))

    def rates(self, people: np.ndarray) -> dict[str, Any]:
        rates = {}
        for number, (genuine, passed, impostor, admitted) in enumerate(self._counts.T.tolist()):
            images = self._of_image == number
            rates[str(self._values[number])] = {
                "images": int(images.sum()),
                "people": len(np.unique(people[images])),
                "genuine_pairs": int(genuine),
                "impostor_pairs": int(impostor),
                "tar": passed / genuine if genuine else None,
                "far": admitted / impostor if impostor else None,
            }
        return rates
