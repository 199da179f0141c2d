"""Makes the starter models again, from tongji-train alone.

python -m scripts.make_starters --data FOLDER_OF_ZIPS
"""

import argparse
import itertools
import shutil
from pathlib import Path

from benchmarks.bench import DATA, Bench
from palmforge_models.card import CARD, GRAPH, LINEAGE, PUBLIC_FILES
from palmforge_models.sheets import contact_sheet
from palmforge_models.starters import STARTERS
from palmforge_models.synthesis import Synthesizer
from palmforge_models.verify import check_model

METHODS = ("rpg", "canny2palm")


def ship(bench: Bench, model: str, name: str, files: tuple[str, ...]) -> None:
    """Only public files are copied, and the check clears the card's count of real donors."""
    folder = STARTERS[f"starter-{name}"]
    shutil.rmtree(folder, ignore_errors=True)
    bench.save_model(model, folder, files)
    check_model(folder)


def draw_readme_sheet() -> None:
    """Two rows a method, and four samples of each of two identities a row."""
    images = []
    for method in METHODS:
        synthesizer = Synthesizer(method, STARTERS[f"starter-{method}"], {}, seed=3)
        images += synthesizer.images(synthesizer.plan(4), itertools.product(range(4), range(4)))
    (Path(__file__).parents[1] / "docs" / "palms.png").write_bytes(contact_sheet(images, columns=8))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--folder", type=Path, default=Path("runs/study"), help="shared with the study")
    arguments = parser.parse_args()
    bench = Bench(arguments.folder, arguments.data, threads=1)

    for method in METHODS:
        generator = bench.generator(method, recipe="default", steps=4000)
        # Generators are never fine-tuned, so their torch weights would only double the package.
        ship(bench, generator, method, (CARD, GRAPH, LINEAGE))
    # Real palms alone: reports judge synthetic data with it, so it should not have learnt that data's ways.
    recognizer = bench.recognizer(bench.real("tongji-train"), backbone="dense", steps=3000)
    ship(bench, recognizer, "recognizer", PUBLIC_FILES)
    draw_readme_sheet()


if __name__ == "__main__":
    main()
