import math

from hypothesis import given, settings
from hypothesis import strategies as st

from palmforge.splits import place_people

PEOPLE = st.sets(st.integers(0, 60), min_size=1)


def photos(people, session):
    return {f"person-{n}": [f"{(n * 37 + session * 11) % 61:02d}"] for n in people}


@settings(derandomize=True, max_examples=60)
@given(PEOPLE)
def test_a_first_import_splits_exactly_and_by_its_images_alone(people):
    digests = photos(people, 1)
    places = place_people(digests)
    for share in (1 / 4, 1 / 2):
        assert sum(place < share for place in places.values()) == math.ceil(share * len(people))
    renamed = place_people({name[::-1]: images for name, images in digests.items()})
    assert renamed == {name[::-1]: place for name, place in places.items()}


@settings(derandomize=True, max_examples=100)
@given(PEOPLE, PEOPLE)
def test_a_later_import_keeps_known_people_in_place_and_evens_out_the_rest(first, second):
    earlier, digests = place_people(photos(first, 1)), photos(second, 2)
    settled = {name: earlier[name] for name in digests if name in earlier}
    places = place_people(digests, settled)
    assert places.keys() == digests.keys() and places.items() >= settled.items()
    trained = sum(place < 1 / 2 for place in settled.values())
    nearest = min(max(len(second) / 2, trained), trained + len(second) - len(settled))
    assert abs(sum(place < 1 / 2 for place in places.values()) - nearest) <= max(1.5, len(settled) / 2)
