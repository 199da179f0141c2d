"""Print the dependencies of the project and of the named extras, so that images cache them apart."""

import sys
import tomllib
from pathlib import Path

project = tomllib.loads(Path(__file__).with_name("pyproject.toml").read_text(encoding="utf-8"))["project"]
extras = (line for extra in sys.argv[1:] for line in project["optional-dependencies"][extra])
print(*project["dependencies"], *extras, sep="\n")
