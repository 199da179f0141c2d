"""Measures each real hand's traits, and keeps only what is true of the population.

Shrinking a mean toward a known prior can be undone, so it does not hide anyone by itself. Three steps cannot
be undone: a hand's pull on a shape is capped, every figure is rounded coarsely, and a spread has a floor.
Shapes and gestures are not learnt at all from a handful of palms.
"""

from itertools import product

import cv2
import numpy as np

from palmforge_models.hand_shapes.light import GREY, SIDE, WEIGHTS, light_maps
from palmforge_models.hand_shapes.model import Gesture, HandModel, Shape, Skin, Trait, Traits
from palmforge_models.hand_shapes.outline import bones, outline
from palmforge_models.hand_shapes.silhouettes import by_owner, shrink, signed_distance, silhouette
from palmforge_models.hands.layout import palm_box

FEWEST_FOR_SHAPE = 8
_PRIOR_HANDS = 4  # The generic hand counts as this many.
_PRIOR = vars(Shape()) | vars(Gesture())
_MEANS, _SPREADS = np.array(list(_PRIOR.values())).T
# Hands near the mean are near everybody, so drawn ones are spread a little wider than real ones.
_WIDENING = 1.2
_ROUNDS = 10
_WORST_FIT = 0.7  # Pixels. A third of a fitted outline must be this near to the real one.

Measures = dict[str, float]


def fit_hands(frames: np.ndarray, owners: np.ndarray) -> HandModel:
    """The population behind normalised frames, (n, size, size, channels) uint8, with an owner for each.

    What cannot be measured stays generic: hue in grey frames, or outlines that are lost in clutter.
    """
    found: dict[str, list[list[Measures]]] = {name: [] for name in HandModel.model_fields}
    for group in by_owner(frames, owners):
        measured = [_measure(shrink(frame)) for frame in group]
        for name, people in found.items():
            if own := [each[name] for each in measured if name in each]:
                people.append(own)
    generic = HandModel()
    dark, light = found["dark_backdrop"], found["light_backdrop"]
    return HandModel(
        shape=_pool_outlines(generic.shape, [[_average(own)] for own in found["shape"]]),
        gesture=_pool_outlines(generic.gesture, found["shape"]),
        skin=_pool_looks(generic.skin, found["skin"]),
        dark_backdrop=_pool_looks(generic.dark_backdrop, dark),
        light_backdrop=_pool_looks(generic.light_backdrop, light),
        light_share=round(len(light) / len(dark + light), 1) if dark + light else generic.light_share,
    )


def _measure(image: np.ndarray) -> dict[str, Measures]:
    """One frame's traits, under the names of the model's groups. Its gesture goes with its shape."""
    hand, palm = silhouette(image), _colour(image[palm_box(SIDE)].reshape(-1, 3))
    if hand is None:
        return {"skin": palm}
    distance = signed_distance(hand)
    skin_maps, backdrop_maps = light_maps(hand.astype(np.float32))
    skin = _surface(image, skin_maps, distance < -1) | palm
    backdrop = _surface(image, backdrop_maps, distance > 2)
    measures = {
        "skin": skin,
        "light_backdrop" if backdrop["tone"] > skin["tone"] else "dark_backdrop": backdrop,
    }
    if traits := _trace(signed_distance(hand & ~_seams(image))):
        measures["shape"] = traits
    return measures


def _seams(image: np.ndarray) -> np.ndarray:
    """The dark, upright lines between closed fingers."""
    grey = cv2.blur(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), (1, 5))
    seams = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, np.ones((1, 7), np.uint8)) > 0.15 * grey
    seams[palm_box(SIDE)[0].start :] = False
    return seams


def _colour(pixels: np.ndarray) -> Measures:
    colour = np.median(pixels, axis=0) + 1
    red, green, blue = np.log(colour)
    hue = {"warmth": red - blue, "green": green - (red + blue) / 2} if np.ptp(pixels, axis=1).any() else {}
    return {"tone": np.log(colour @ GREY)} | hue


def _surface(image: np.ndarray, maps: list[np.ndarray], where: np.ndarray) -> Measures:
    """The colour and shading that best explain some pixels. Pegs, rings and sleeves count for little."""
    chosen = np.flatnonzero(where)[::5]
    pixels = image.reshape(-1, 3)[chosen]
    design = np.column_stack([np.ones(len(chosen)), *(each.ravel()[chosen] for each in maps)])
    levels, trust = np.log(pixels @ GREY + 1), np.ones(len(chosen))
    ridge = np.diag([0, *[0.1] * len(maps)])
    for _ in range(3):
        trusted = design.T * trust
        solution = np.linalg.solve(trusted @ design + ridge, trusted @ levels)
        trust = 1 / (1 + ((design @ solution - levels) / 0.2) ** 2)
    return _colour(pixels) | dict(zip(("tone", *WEIGHTS), solution, strict=True))


def _misses(distance: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """How far from the real outline each point of some model hands is. Rows of `scores` are in spreads."""
    traits = dict(zip(_PRIOR, (_MEANS + _SPREADS * scores).T, strict=True))
    points = outline(traits, bones(traits)) * SIDE - (0.5 + 0.5j)
    x, y = points.real.astype(np.float32), points.imag.astype(np.float32)
    misses = cv2.remap(distance, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return misses * ((np.minimum(x, y) > 0) & (np.maximum(x, y) < SIDE - 1))[0]


def _trace(distance: np.ndarray) -> Measures | None:
    """The shape and gesture whose outline lies on the real one: a coarse search, then Gauss-Newton."""
    scores = np.zeros(len(_PRIOR))
    for names in (("lean", "fan"), ("thumb", "thumb_y"), ("index_gap", "length"), ("ring_gap", "little_gap")):
        steps = list(product((0, -1, 1, -2, 2, -3, 3, -4, 4), repeat=2))
        trials = np.tile(scores, (len(steps), 1))
        trials[:, [list(_PRIOR).index(name) for name in names]] = steps
        costs = np.minimum(abs(_misses(distance, trials)), 4).sum(axis=1) + (trials**2).sum(axis=1)
        scores = trials[costs.argmin()]
    nudges = np.vstack([np.zeros(len(scores)), 0.2 * np.eye(len(scores))])
    for tolerance in np.geomspace(3, 0.8, _ROUNDS):
        misses, *nudged = _misses(distance, scores + nudges)
        slopes = (nudged - misses) / 0.2
        trusted = slopes / (1 + (misses / tolerance) ** 2) ** 2  # Edges between closed fingers are unseen.
        scores -= np.linalg.solve(trusted @ slopes.T + np.eye(len(scores)), trusted @ misses + 0.5 * scores)
    if np.quantile(abs(misses), 1 / 3) > _WORST_FIT:
        return None
    return dict(zip(_PRIOR, _MEANS + _SPREADS * scores, strict=True))


def _average(measures: list[Measures]) -> Measures:
    return {name: float(np.median([each[name] for each in measures])) for name in measures[0]}


def _rounded(prior: Trait, shift: float, spread: float, widening: float = 1) -> Trait:
    """`shift` and `spread` are in the prior's spreads, and are kept to the nearest half of one."""
    shift, spread = round(2 * shift) / 2, max(round(2 * spread) / 2, 1)
    return Trait(round(prior.mean + shift * prior.spread, 4), round(widening * spread * prior.spread, 4))


def _pool_outlines[Group: Traits](prior: Group, people: list[list[Measures]]) -> Group:
    if len(people) < FEWEST_FOR_SHAPE:
        return prior
    weights = np.array([1 / len(own) for own in people for _ in own]) / (len(people) + _PRIOR_HANDS)
    traits = {}
    for name, trait in prior:
        values = np.array([each[name] for own in people for each in own])
        scores = ((values - trait.mean) / trait.spread).clip(-4, 4)
        shift = weights @ scores
        spread = np.sqrt(weights @ (scores - shift) ** 2 + 1 - weights.sum())
        traits[name] = _rounded(trait, shift, spread, _WIDENING)
    return prior.model_copy(update=traits)


def _pool_looks[Group: Traits](prior: Group, people: list[list[Measures]]) -> Group:
    """Looks are mostly the camera's, so few palms will do. Two spreads reach every skin tone."""
    traits = {}
    for name, trait in prior:
        if values := [np.median(own) for hand in people if (own := [m[name] for m in hand if name in m])]:
            scores = (np.array(values) - trait.mean) / trait.spread
            spread = scores.std()
            if name == "tone" and isinstance(prior, Skin):
                tones = np.array([each[name] for hand in people for each in hand])
                furthest = abs(tones - np.mean(values)).max() / trait.spread + 0.25  # The mean is rounded.
                spread = max(spread, np.ceil(furthest) / 2)
            traits[name] = _rounded(trait, scores.mean(), spread)
    return prior.model_copy(update=traits)
