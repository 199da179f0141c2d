"""Failures of models, their data and their devices."""


class ModelError(Exception):
    """Base class. `code` is a stable name for the cause; the message is written for the user."""

    code = "model_error"
    final = True
    """Trying again cannot mend it."""


class InputError(ModelError, ValueError):
    """The data, model or options cannot give what was asked for."""

    code = "invalid_input"


class DeviceError(ModelError):
    """This machine's GPU cannot be used. The job is not at fault, and another worker may do it."""

    code = "device_unavailable"


class DivergedError(ModelError):
    """A training loss stopped being a finite number."""

    code = "training_diverged"


class CollapsedError(ModelError):
    """A trained generator paints one palm, whatever its condition."""

    code = "generator_collapsed"


class NoSpaceError(ModelError):
    code = "disk_full"


class OutOfMemoryError(ModelError):
    code = "out_of_memory"


class CrowdedError(OutOfMemoryError):
    """Memory ran out where several tasks share it."""

    final = False


class OverLimitError(ModelError):
    """A confined graph took more memory or time than it may."""

    code = "model_over_limit"


class GraphInterruptedError(ModelError):
    """A confined graph was ended from outside, in mid-run."""

    code = "interrupted"
    final = False


class FrozenError(ModelError):
    """A training process stopped running, and was killed."""

    code = "stalled"
    final = False
