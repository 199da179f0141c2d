"""The specs that register a model or a dataset made elsewhere."""

from pydantic import Field

from palmforge.specs.base import Id, Name, Spec


class RegistrationSpec(Spec):
    """A model trained elsewhere."""

    upload: Id = Field(description="An uploaded zip or tar that holds `model.json` and `model.onnx`.")
    name: Name | None = Field(None, description="A label for the model.")


class DatasetRegistrationSpec(Spec):
    """A dataset made in another project, or on another machine."""

    upload: Id = Field(description="An uploaded zip or tar of the dataset's folder.")
    name: Name | None = Field(None, description="A label for the dataset. By default, the one that it has.")
