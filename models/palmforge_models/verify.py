"""Checks that a model trained elsewhere keeps the contract that its card states."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from palmforge_models.card import GRAPH, ModelCard, read_card
from palmforge_models.errors import InputError, ModelError
from palmforge_models.methods import METHODS
from palmforge_models.sessions import Limits, Session, open_session
from palmforge_models.sessions.confined import interrupt
from palmforge_models.sessions.limits import LIMITS
from palmforge_models.synthesis import Synthesizer

MOST_EMBEDDING_SIZE = 2**15


@contextmanager
def confined(folder: Path, limits: Limits) -> Iterator[None]:
    """Within this, whatever runs the folder's graphs runs them in a process of their own."""
    limits.confine(folder)
    try:
        yield
    finally:
        interrupt(folder)
        (folder / LIMITS).unlink()


def check_model(folder: Path, limits: Limits | None = None) -> ModelCard:
    """Run the model once, confined, and return its card, which is written back as read."""
    card = read_card(folder)
    card.write(folder)
    if not (folder / GRAPH).is_file():
        raise InputError(f"The model has no {GRAPH}.")
    if (card.embedding_size or 0) > MOST_EMBEDDING_SIZE:
        raise InputError(f"An embedding may hold at most {MOST_EMBEDDING_SIZE:,} numbers.")
    try:
        with confined(folder, limits or Limits()):
            session = open_session(folder / GRAPH)
            for variant in folder.glob("model.*.onnx"):
                _require_same_ports(session, variant)
            found, expected = (
                _run_generator(folder, card) if card.kind == "generator" else _run_recognizer(session, card)
            )
    except ModelError:
        raise
    except Exception as error:  # Its inputs and outputs may be anything.
        raise InputError(f"{GRAPH} does not run as a {card.kind}: {error}") from error
    if found != expected:
        raise InputError(f"{GRAPH} gives {found}, but its card promises {expected}.")
    return card


def _require_same_ports(session: Session, variant: Path) -> None:
    def ports(of: Session) -> list[tuple[str, str]]:
        return sorted((port.name, port.type) for port in (*of.get_inputs(), *of.get_outputs()))

    if ports(open_session(variant)) != ports(session):
        raise InputError(f"{variant.name} must have the inputs and outputs of {GRAPH}.")


def _run_generator(folder: Path, card: ModelCard) -> tuple[str, str]:
    if card.method not in METHODS:
        raise InputError(f"The card's method must be one of {', '.join(METHODS)}, not {card.method!r}.")
    synthesizer = Synthesizer(card.method, folder, {}, seed=0)
    image = next(synthesizer.images(synthesizer.plan(1), [(0, 0)]))
    return f"{image.dtype} {image.shape}", f"uint8 {(card.size, card.size, card.channels)}"


def _run_recognizer(session: Session, card: ModelCard) -> tuple[str, str]:
    images = np.zeros((2, card.size, card.size, card.channels), np.uint8)
    embeddings = session.run(["embedding"], {"image": images})[0]
    return f"{embeddings.dtype} {embeddings.shape}", f"float32 {(2, card.embedding_size)}"
