"""From a photo of a hand to its normalised frame and palm region. `alignment` is the way in."""
