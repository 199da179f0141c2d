"""Failures that trying again cannot mend."""


class ModelError(Exception):
    """Base class. `code` is a stable name for the cause; the message is written for the user."""

    code = "model_error"


class InputError(ModelError, ValueError):
    """The data, model or options cannot give what was asked for."""

    code = "invalid_input"


class DeviceError(ModelError):
    """The requested device cannot be used."""

    code = "device_unavailable"


class DivergedError(ModelError):
    """A training loss stopped being a finite number."""

    code = "training_diverged"
