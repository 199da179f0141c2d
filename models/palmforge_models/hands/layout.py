"""The one layout of a normalised frame: a left hand, palm to the camera, fingers up, thumb on the left."""

PALM_SIDE = 3 / 8
PALM_TOP = 17 / 32
PALM_LEFT = 13 / 32

# Where the index, middle, ring and little knuckles go, as (x, y) in the palm region's unit square. This is a
# mean hand, placed so that its principal lines fall where they do in the Tongji crops.
KNUCKLES = ((-0.010, 0.106), (0.319, 0.012), (0.633, 0.047), (0.952, 0.187))


def palm_box(size: int) -> tuple[slice, slice]:
    """The rows and columns of the palm region in a square frame `size` pixels wide."""
    top, left, side = (round(share * size) for share in (PALM_TOP, PALM_LEFT, PALM_SIDE))
    return slice(top, top + side), slice(left, left + side)
