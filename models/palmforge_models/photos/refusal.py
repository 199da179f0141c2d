"""Why one photo cannot be used."""

from enum import StrEnum

from palmforge_models.errors import InputError

SMALLEST_PALM = 48


class Reason(StrEnum):
    UNREADABLE = "unreadable"
    TOO_LARGE = "too_large"
    TOO_SMALL = "too_small"
    DUPLICATE = "duplicate"
    NO_HAND = "no_hand"
    SEVERAL_HANDS = "several_hands"
    BACK_OF_HAND = "back_of_hand"
    PALM_CUT_OFF = "palm_cut_off"
    BLURRED = "blurred"
    TOO_DARK = "too_dark"
    TOO_BRIGHT = "too_bright"
    NOT_A_CROP = "not_a_crop"
    MISSING = "missing"


class Refused(InputError):
    """One photo cannot be used. `reason` is a stable name; the message is for the user."""

    code = "photo_refused"

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(reason, message)  # Both, so that it crosses process boundaries.
        self.reason, self.message = reason, message

    def __str__(self) -> str:
        return self.message


def require_width(palm_pixels: float, size: int) -> None:
    """Refuse a palm too coarse to show its lines, unless the user asked for no more than it has."""
    needed = min(size, SMALLEST_PALM)
    if palm_pixels < needed:
        raise Refused(Reason.TOO_SMALL, f"The palm is {int(palm_pixels)} px wide; it needs {needed} px.")
