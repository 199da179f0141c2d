"""The one layout of a normalised frame: a left hand, palm to the camera, fingers up, thumb on the left."""

PALM_SIDE = 3 / 8
PALM_TOP = 1 / 2
PALM_LEFT = 3 / 8


def palm_box(size: int) -> tuple[slice, slice]:
    """The rows and columns of the palm region in a square frame `size` pixels wide."""
    top, left, side = (round(share * size) for share in (PALM_TOP, PALM_LEFT, PALM_SIDE))
    return slice(top, top + side), slice(left, left + side)
