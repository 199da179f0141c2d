"""Whom a dataset shows, or a model has seen. It holds only hashes, so it can travel with a download."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel, ValidationError

from palmforge_models.errors import InputError
from palmforge_models.seeds import key


def person_key(person: str, digest: str) -> str:
    """A photo with no label counts as a person of its own."""
    return key("person", person or digest)


class Lineage(BaseModel):
    format_version: Literal[1] = 1
    people: dict[str, list[str]] = {}
    """The pixel digests of each real person's images."""
    seeds: list[str] = []
    """Synthetic identities, as `<family of methods>/<seed>`."""

    @classmethod
    def of(cls, images: Iterable[tuple[str, str]]) -> "Lineage":
        """From the (person, pixel digest) of each real image."""
        people = defaultdict(list)
        for person, digest in images:
            people[person_key(person, digest)].append(digest)
        return cls(people={person: sorted(people[person]) for person in sorted(people)})

    @classmethod
    def parse(cls, content: bytes | None) -> "Lineage":
        try:
            return cls.model_validate_json(content or b"{}")
        except ValidationError as error:
            raise InputError(f"lineage.json is not valid: {error.errors()[0]['msg']}") from None

    def encode(self) -> bytes:
        return self.model_dump_json().encode()

    def __or__(self, other: "Lineage") -> "Lineage":
        people = {
            person: sorted({*self.people.get(person, ()), *other.people.get(person, ())})
            for person in sorted(self.people.keys() | other.people.keys())
        }
        return Lineage(people=people, seeds=sorted({*self.seeds, *other.seeds}))

    def only(self, people: Iterable[str]) -> "Lineage":
        return Lineage(people={person: self.people[person] for person in people}, seeds=self.seeds)

    def ordered_people(self) -> list[str]:
        """A shuffle by image hash, so the same photos split the same way in every import."""
        return sorted(self.people, key=self.people.__getitem__)

    def people_seen_by(self, other: "Lineage") -> list[str]:
        """These people whom `other` holds too, under the same name or through an identical image."""
        digests = {digest for images in other.people.values() for digest in images}
        return [
            person
            for person, images in self.people.items()
            if person in other.people or not digests.isdisjoint(images)
        ]
