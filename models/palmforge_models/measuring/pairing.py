"""Which images an evaluation compares, and which it enrols."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from palmforge_models.errors import InputError
from palmforge_models.palms import Palms
from palmforge_models.seeds import key, stream

MOST_BLANK_SESSIONS = 0.1
_ROWS, _COLUMNS = 1024, 4096


class Block(NamedTuple):
    """A part of the table of all pairs. The masks are (rows, columns)."""

    rows: np.ndarray
    columns: np.ndarray
    genuine: np.ndarray
    impostor: np.ndarray


@dataclass(frozen=True)
class Pairing:
    """Two images are compared if their `visits` differ, and their `sides` do too."""

    images: np.ndarray
    """The numbers of the images that take part. The next four arrays have an entry for each."""
    identities: np.ndarray
    people: np.ndarray
    visits: np.ndarray
    sides: np.ndarray
    enrolled: np.ndarray
    """For identification: a place in `images` for each identity that has an image to enrol."""
    across_sessions: bool
    notes: list[str]

    def blocks(self) -> Iterator[Block]:
        """Every compared pair once, with the lower side as its row."""
        for rows, columns in self.tiles():
            counted = self.sides[rows, None] < self.sides[columns]
            counted &= self.visits[rows, None] != self.visits[columns]
            same = self.identities[rows, None] == self.identities[columns]
            yield Block(rows, columns, counted & same, counted & ~same)

    def tiles(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The rows and columns of each block. Neighbours share their columns."""
        order = self.sides.argsort(kind="stable")
        for columns in _pieces(order[self.sides[order] > self.sides.min()], _COLUMNS):
            for rows in _pieces(order[self.sides[order] < self.sides[columns[-1]]], _ROWS):
                yield rows, columns

    def probes(self) -> np.ndarray:
        """The images that are compared with their own identity's enrolled one."""
        own = np.full(self.identities.max() + 1, -1)
        own[self.identities[self.enrolled]] = self.enrolled
        own = own[self.identities]
        return np.flatnonzero(
            (own >= 0) & (self.visits[own] != self.visits) & (self.sides[own] != self.sides)
        )

    def fingerprint(self) -> str:
        """The same for two evaluations whose resamples draw the same people and pairs."""
        return key(
            *(each.tobytes().hex() for each in (self.identities, self.people, self.visits, self.sides))
        )


def pair_up(
    palms: Palms,
    *,
    sources: np.ndarray | None = None,
    probes: np.ndarray | None = None,
    folds: np.ndarray | None = None,
    enrol_at_random: bool = False,
) -> Pairing:
    """Each array has an entry for each image.

    `sources` numbers the datasets. Images that `probes` marks are compared only with the others, and images
    of one of the `folds` only with other folds. `enrol_at_random` compares one image of each identity with
    the probes, or with all the other images.
    """
    identities = palms.rows["identity"]
    visits, across_sessions = _visits(palms, np.zeros(len(palms), int) if sources is None else sources)
    taking_part = visits >= 0
    notes = []
    if blank := int((~taking_part).sum()):
        notes.append(f"{blank:,} image(s) with a blank session were left out, since the others name theirs.")

    candidates = np.flatnonzero(taking_part if probes is None else taking_part & ~probes)
    if enrol_at_random:
        candidates = stream("enrol").permutation(candidates)
    else:
        candidates = candidates[visits[candidates].argsort(kind="stable")]
    enrolled = np.zeros(len(palms), bool)
    enrolled[candidates[np.unique(identities[candidates], return_index=True)[1]]] = True
    if enrol_at_random:
        probes = ~enrolled if probes is None else probes
        taking_part &= enrolled | probes

    sides = next(each for each in (probes, folds, visits) if each is not None)
    images = np.flatnonzero(taking_part)
    identities, people, visits, sides = (
        _dense(each[images]) for each in (identities, palms.rows["person"], visits, sides)
    )
    return Pairing(
        images, identities, people, visits, sides, np.flatnonzero(enrolled[images]), across_sessions, notes
    )


def _visits(palms: Palms, sources: np.ndarray) -> tuple[np.ndarray, bool]:
    """A number that images of one session share, or -1 to leave an image out; and whether any share one.

    Sessions count among datasets where some palm has more than one. Elsewhere each image is its own visit.
    """
    identities, sessions = palms.rows["identity"], palms.rows["session"]
    visits, across_sessions = np.arange(len(palms)), False
    groups = _linked(sources, identities)
    # A dataset that names no session is one of its own, where another of the same palms names some.
    unnamed = ~np.isin(sources, sources[sessions >= 0]) & np.isin(groups, groups[sessions >= 0])
    sessions = np.where(unnamed, sessions.max() + 1 + sources, sessions)
    for group in np.unique(groups):
        among = np.flatnonzero(groups == group)
        if not _revisited(identities[among], sessions[among]):
            continue
        named, blank = among[sessions[among] >= 0], among[sessions[among] < 0]
        if len(blank) > max(1, MOST_BLANK_SESSIONS * len(among)):
            raise InputError(
                f"{len(blank):,} of {len(among):,} images have a blank session, while others of the same "
                "palms name theirs. Name the session of every image, or of none."
            )
        visits[blank] = -1
        if _revisited(identities[named], sessions[named]):
            visits[named] = (group + 1) * len(palms) + _dense(sessions[named])
            across_sessions = True
    return visits, across_sessions


def _linked(sources: np.ndarray, identities: np.ndarray) -> np.ndarray:
    """Gives one number to the images of datasets that share a palm."""
    groups = sources.astype(np.int64)
    for source in np.unique(sources):
        sharing = np.unique(groups[np.isin(identities, identities[sources == source])])
        groups[np.isin(groups, sharing)] = sharing[0]
    return groups


def _revisited(identities: np.ndarray, sessions: np.ndarray) -> bool:
    return len(np.unique(np.c_[identities, sessions], axis=0)) > len(np.unique(identities))


def _dense(labels: np.ndarray) -> np.ndarray:
    return np.unique(labels, return_inverse=True)[1].astype(np.int32)


def _pieces(numbers: np.ndarray, size: int) -> list[np.ndarray]:
    return [numbers[start : start + size] for start in range(0, len(numbers), size)]
