"""Whom a dataset shows, or a model has seen.

With it, whoever has a photo can tell that the photo was used. So it stays in the project's own records, and
a model that ships carries only a `blurred` one.
"""

import base64
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import compress
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from palmforge_models.errors import InputError
from palmforge_models.fingerprints import SAME_PALM, SAME_PHOTO, distances, stable_number

Fingerprint = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
Sketch = Annotated[str, Field(pattern=r"^([A-Za-z0-9+/]{4})+$")]
# The share of all photos, seen or not, that pass a sketch.
_PASSING = 0.25
_NO_COINCIDENCE = 1e-7


class Lineage(BaseModel):
    format_version: Literal[1] = 1
    people: dict[str, list[str]] = {}
    """The pixel digests of each real person's images."""
    prints: dict[str, list[Fingerprint]] = {}
    """Their fingerprints, where those are known."""
    sketches: list[Sketch] = []
    """Bit tables, one bit a photo. No photo can be confirmed from one, but many together show."""
    seeds: list[str] = []
    """Synthetic identities, as `<family of methods>/<seed>`."""

    @classmethod
    def of(cls, images: Iterable[tuple[str, str, str]]) -> Lineage:
        """From the person's key, the pixel digest and the fingerprint, if any, of each real image."""
        people, prints = defaultdict(list), defaultdict(list)
        for person, digest, print_ in images:
            people[person].append(digest)
            if print_:
                prints[person].append(print_)
        return cls(people=_merged(people), prints=_merged(prints))

    @classmethod
    def parse(cls, content: bytes | None) -> Lineage:
        try:
            return cls.model_validate_json(content or b"{}")
        except ValidationError as error:
            raise InputError(f"lineage.json is not valid: {error.errors()[0]['msg']}") from None

    def encode(self) -> bytes:
        return self.model_dump_json().encode()

    @property
    def has_people(self) -> bool:
        return bool(self.people or self.sketches)

    @property
    def known(self) -> bool:
        return self.has_people or bool(self.seeds)

    def __or__(self, other: Lineage) -> Lineage:
        return Lineage(
            people=_merged(self.people, other.people),
            prints=_merged(self.prints, other.prints),
            sketches=sorted({*self.sketches, *other.sketches}),
            seeds=sorted({*self.seeds, *other.seeds}),
        )

    def only(self, people: Iterable[str]) -> Lineage:
        kept = {person: self.people[person] for person in people}
        prints = {person: self.prints[person] for person in kept if person in self.prints}
        return Lineage(people=kept, prints=prints, seeds=self.seeds)

    def blurred(self) -> Lineage:
        """What may be published."""
        numbers = {stable_number(each) for each in _all(self.prints)}
        if not numbers:
            return Lineage(sketches=self.sketches, seeds=self.seeds)
        bits = np.zeros(24 * math.ceil(len(numbers) / -math.log(1 - _PASSING) / 24), bool)
        bits[[number % len(bits) for number in numbers]] = True
        sketch = base64.b64encode(np.packbits(bits).tobytes()).decode()
        return Lineage(sketches=[*self.sketches, sketch], seeds=self.seeds)

    def twins_in(self, other: Lineage) -> dict[str, str]:
        """The names in `other` of these people, where it holds them by name or by an identical image."""
        owners = {digest: person for person, digests in other.people.items() for digest in digests}
        twins = {
            person: owners[digest]
            for person, digests in self.people.items()
            for digest in digests
            if digest in owners
        }
        return twins | {person: person for person in self.people if person in other.people}

    def people_seen_by(self, other: Lineage) -> list[str]:
        """These people whom `other` holds too: by name, or by an image or a re-saved copy of one."""
        seen = set(self.twins_in(other))
        rest = {person: prints for person, prints in self.prints.items() if person not in seen}
        owners = [person for person, prints in rest.items() for _ in prints]
        seen.update(compress(owners, distances(_all(rest), _all(other.prints)) <= SAME_PALM))
        for sketch in other.sketches:
            seen.update(_in_sketch(rest, sketch))
        return [person for person in self.people if person in seen]

    def shares_images_with(self, other: Lineage) -> bool:
        """Whether `other` holds these very images, and not only these people."""
        if not set(_all(self.people)).isdisjoint(_all(other.people)):
            return True
        # A few captures in a row are as alike as copies, so it takes many to show a re-saved set.
        near = distances(_all(self.prints), _all(other.prints)) <= SAME_PHOTO
        return 2 * int(near.sum()) > len(near) or any(
            _in_sketch(self.prints, each) for each in other.sketches
        )


def _merged(*tables: Mapping[str, list[str]]) -> dict[str, list[str]]:
    people = sorted({person for table in tables for person in table})
    return {person: sorted({each for table in tables for each in table.get(person, ())}) for person in people}


def _all(table: Mapping[str, list[str]]) -> list[str]:
    return [each for items in table.values() for each in items]


def _in_sketch(prints: Mapping[str, list[str]], sketch: str) -> list[str]:
    """The people whose photos pass more often than chance allows, alone or all together."""
    bits = np.unpackbits(np.frombuffer(base64.b64decode(sketch), np.uint8))
    chance = float(bits.mean())
    places = {person: {stable_number(each) % len(bits) for each in own} for person, own in prints.items()}

    def unlikely(tried: Collection[int]) -> bool:
        """By Chernoff's bound on the binomial's tail."""
        share = float(bits[list(tried)].mean()) if tried else 0
        if not 0 < chance < share:
            return False
        sides = ((share, chance), (1 - share, 1 - chance))
        divergence = sum(found * math.log(found / expected) for found, expected in sides if found)
        return len(tried) * divergence > -math.log(_NO_COINCIDENCE)

    if unlikely(set().union(*places.values())):
        return [person for person, own in places.items() if own and bits[list(own)].mean() >= 0.5]
    return [person for person, own in places.items() if unlikely(own)]
