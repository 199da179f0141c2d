"""The table of synthesis methods."""

from palmforge_models.methods.base import Method
from palmforge_models.methods.bezier.method import Bezier
from palmforge_models.methods.canny2palm.method import Canny2Palm
from palmforge_models.methods.rpg.method import Rpg

METHODS: dict[str, type[Method]] = {method.name: method for method in (Canny2Palm, Rpg, Bezier)}
