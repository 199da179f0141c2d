"""The table of synthesis methods."""

from palmforge_models.methods.base import AnyMethod
from palmforge_models.methods.bezier.method import Bezier
from palmforge_models.methods.canny2palm.method import Canny2Palm
from palmforge_models.methods.diffusion.method import Diffusion
from palmforge_models.methods.rpg.method import Rpg

_ALL: list[type[AnyMethod]] = [Diffusion, Canny2Palm, Rpg, Bezier]
METHODS = {method.name: method for method in _ALL}
