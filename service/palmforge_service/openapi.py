"""`python -m palmforge_service.openapi > openapi.yaml` writes the API's description from the app."""

import json
import sys

import yaml

from palmforge.settings import Settings
from palmforge_service.app import create_app


def describe() -> str:
    schema = create_app(Settings.model_construct()).openapi()
    # Through JSON, so that shared objects do not become YAML anchors.
    return yaml.safe_dump(json.loads(json.dumps(schema)), sort_keys=False, allow_unicode=True, width=110)


if __name__ == "__main__":
    sys.stdout.write(describe())
