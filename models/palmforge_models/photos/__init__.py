"""Photos as users have them: decoding, fingerprinting, and the reasons for which one is refused."""

from palmforge_models.photos.pixels import pixel_digest
from palmforge_models.photos.refusal import Reason, Refused

__all__ = ["Reason", "Refused", "pixel_digest"]
