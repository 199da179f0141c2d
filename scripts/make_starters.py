"""Makes the starter models again, from tongji-train alone.

python -m scripts.make_starters --data FOLDER_OF_ZIPS [NAME ...]
"""

import argparse
import itertools
import shutil
from pathlib import Path

import numpy as np
import onnx
from safetensors.numpy import load_file, save_file

from benchmarks.bench import DATA, Bench
from palmforge_models.card import CARD, GRAPH, LEARNT_PALMS, LINEAGE, WEIGHTS
from palmforge_models.lineage import Lineage
from palmforge_models.measuring.baseline import write_baseline
from palmforge_models.measuring.deployment import Calibration, write_deployment
from palmforge_models.sheets import contact_sheet
from palmforge_models.starters import STARTERS
from palmforge_models.synthesis import Synthesizer
from palmforge_models.verify import check_model

METHODS = ("diffusion", "rpg", "canny2palm")
_LEAST_HALVED = 2048
_OWN_SEED = 20270104
"""No user is likely to pick it, and so to be told that the starter has seen their identities."""


def halve_graph(path: Path) -> None:
    """Store large weights as float16. ONNX Runtime widens them again when it loads the graph."""
    model = onnx.load(path)
    for stored in model.graph.initializer:
        values, name = onnx.numpy_helper.to_array(stored), stored.name
        if values.dtype == np.float32 and values.size >= _LEAST_HALVED and values.ndim in (2, 4):
            stored.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            widen = onnx.helper.make_node("Cast", [stored.name], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, widen)
    for node in model.graph.node:
        node.ClearField("name")
    onnx.save(model, path)


def ship(bench: Bench, model: str, name: str, *files: str) -> Path:
    """Only public files are copied, and the check clears the card's count of real donors."""
    folder = STARTERS[f"starter-{name}"]
    shutil.rmtree(folder, ignore_errors=True)
    bench.save_model(model, folder, (CARD, GRAPH, LINEAGE, *files))
    (folder / LINEAGE).write_bytes(Lineage.parse((folder / LINEAGE).read_bytes()).blurred().encode())
    halve_graph(folder / GRAPH)
    if WEIGHTS in files:
        weights = load_file(folder / WEIGHTS).items()
        save_file({k: v.astype(np.float16) if v.ndim > 1 else v for k, v in weights}, folder / WEIGHTS)
        (folder / WEIGHTS).chmod(0o644)
    check_model(folder)
    return folder


def ship_recognizer(bench: Bench) -> None:
    """Its thresholds and the reports' figures for real palms come from people whom it never saw."""
    datasets = bench.real("tongji-train"), bench.synthetic("diffusion", 6000, 4, seed=_OWN_SEED)
    model, unseen = bench.recognizer(*datasets, steps=8000), bench.real("tongji-dev")
    folder = ship(bench, model, "recognizer", WEIGHTS)
    write_deployment(folder, Calibration.of(bench.score(model, "tongji-dev", conditions=["phone"])))
    write_baseline(
        folder, bench.run("report", dataset=unseen, reference=unseen, model=model)["report"], "tongji-dev"
    )


def draw_readme_sheet() -> None:
    """Four samples of each of two identities a row: two rows of diffusion, and one of each other method."""
    images = []
    for method, identities in zip(METHODS, (4, 2, 2), strict=True):
        synthesizer = Synthesizer(method, STARTERS[f"starter-{method}"], {}, seed=3)
        pairs = itertools.product(range(identities), range(4))
        images += synthesizer.images(synthesizer.plan(identities), pairs)
    (Path(__file__).parents[1] / "docs" / "palms.png").write_bytes(contact_sheet(images, columns=8))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*METHODS, "recognizer"])
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--folder", type=Path, default=Path("runs/study"), help="shared with the study")
    arguments = parser.parse_args()
    bench = Bench(arguments.folder, arguments.data, threads=1)
    for name in arguments.names:
        if name == "recognizer":
            ship_recognizer(bench)
        elif name == "diffusion":
            ship(bench, bench.generator(name), name, WEIGHTS)
        else:
            ship(bench, bench.generator(name, skin="starter-diffusion"), name, LEARNT_PALMS)
    draw_readme_sheet()


if __name__ == "__main__":
    main()
