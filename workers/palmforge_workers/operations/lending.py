"""Letting `generate`'s job, which has a ledger of its own, read the project's model and datasets."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from palmforge.errors import InvalidRequestError
from palmforge.ledger import NewResource
from palmforge.manifest import MANIFEST
from palmforge.shards import file_sha256
from palmforge.specs.base import Noun
from palmforge_models.card import GRAPH, read_card
from palmforge_models.seeds import key
from palmforge_workers.operations.linking import link_dataset, require_folder_storage
from palmforge_workers.runtime.backend import Backend
from palmforge_workers.runtime.catalog import Catalog
from palmforge_workers.runtime.staging import stage_model
from palmforge_workers.runtime.workspace import Workspace


def resolve_locally(project: Catalog, noun: Noun, word: str) -> str:
    """As `Catalog.resolve`, but a word may also be a folder of this machine."""
    folder = Path(word).expanduser()
    if noun == "dataset" and (folder / MANIFEST).is_file():
        return link_dataset(project, folder).id
    if noun == "dataset" or word in project.backend.local_models or not folder.is_dir():
        return project.resolve(noun, word)
    if not (folder / GRAPH).is_file():
        if (named := project.resolve(noun, word)) != word:
            return named
        read_card(folder)
        raise InvalidRequestError(f"The model has no {GRAPH}.")
    files = sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))
    model_id = f"local-{key(*map(file_sha256, files))}"
    project.backend.local_models[model_id] = folder.resolve()
    return model_id


@contextmanager
def lent(project: Catalog, model_id: str | None, borrower: Backend) -> Iterator[None]:
    """Lend the model, and the datasets that admission looked up through `project`."""
    home = project.backend
    borrower.local_models |= home.local_models
    for dataset_id in project.needs - {model_id}:
        if home.ledger.resources.get(project.project, "dataset", dataset_id):
            storage = require_folder_storage(project)
            owned = home.ledger.files.owned_by(dataset_id)
            links = [file.model_copy(update={"key": str(storage.path(file.key))}) for file in owned]
            borrower.ledger.resources.add(
                project.project, NewResource("dataset", project.dataset(dataset_id)), links
            )
    with ExitStack() as stack:
        if model_id and model_id not in home.local_models:
            # Its files may hold real textures, so they go where a sweep finds them after a crash.
            workspace = stack.enter_context(closing(Workspace(home.settings.data_dir)))
            workspace.open()
            (folder := workspace.models / model_id).mkdir()
            borrower.local_models[model_id] = stage_model(home, project.model(model_id), folder)
        yield
