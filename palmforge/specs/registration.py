"""The spec that registers a model trained elsewhere."""

from pydantic import Field

from palmforge.specs.base import Id, Name, Spec


class RegistrationSpec(Spec):
    """A model trained elsewhere."""

    upload: Id = Field(description="An uploaded zip or tar that holds `model.json` and `model.onnx`.")
    name: Name | None = Field(None, description="A label for the model.")
