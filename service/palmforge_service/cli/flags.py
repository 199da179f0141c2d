"""A spec's fields as flags, so that the command line and the API cannot drift apart."""

import json
from argparse import SUPPRESS, Action, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Collection
from typing import Any

from palmforge.specs.base import Spec
from palmforge_service.cli.text import plain

# Shorter names, and singular ones for flags that are repeated. A field's own name works too.
_ALIASES = {"samples_per_identity": "samples", "options": "option", "datasets": "dataset", "terms": "term"}
_SCALARS = {"integer": (int, "N"), "number": (float, "X"), "string": (str, None)}
_PREFIX = "field."


def add_flags(parser: ArgumentParser, spec: type[Spec], skip: Collection[str] = ()) -> None:
    schema = spec.model_json_schema()
    required = schema.get("required", [])
    for name, field in sorted(schema["properties"].items(), key=lambda item: item[0] not in required):
        if name not in skip:
            flags = [f"--{each.replace('_', '-')}" for each in (_ALIASES.get(name), name) if each]
            options = _options(name, field, schema.get("$defs", {}))
            parser.add_argument(
                *flags, dest=_PREFIX + name, default=SUPPRESS, required=name in required, **options
            )


def given_fields(args: Namespace) -> dict[str, Any]:
    """Only what was typed: the spec fills in the rest."""
    return {
        name.removeprefix(_PREFIX): value for name, value in vars(args).items() if name.startswith(_PREFIX)
    }


def _options(name: str, field: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    forms = [form for form in field.get("anyOf", [field]) if form.get("type") != "null"]
    form = definitions[forms[0]["$ref"].rpartition("/")[2]] if "$ref" in forms[0] else forms[0]
    notes = [field.get("description", form.get("description", ""))]
    options: dict[str, Any]
    if form["type"] == "boolean":
        options = {"action": BooleanOptionalAction}
    elif form["type"] == "object":
        options = {"action": _Merge, "type": parse_mapping, "metavar": "KEY=VALUE"}
        notes.append(f"Keys: {', '.join(form['properties'])}." if "properties" in form else "Repeatable.")
    elif form["type"] == "array":
        options = {"action": "append", "metavar": _ALIASES.get(name, name).upper()}
        notes.append("Repeatable.")
    else:
        convert, metavar = _SCALARS[form["type"]]
        choices = [choice for each in forms for choice in each.get("enum", [each.get("const")])]
        shown = {"metavar": metavar or name.upper()} if None in choices else {"choices": choices}
        options = {"type": convert, **shown}
    if field.get("default") not in (None, [], {}):
        notes.append(f"Default: {plain(field['default'])}.")
    return {**options, "help": " ".join(notes).strip().replace("%", "%%")}


def parse_mapping(text: str) -> dict[str, Any]:
    """A JSON object, or `key=value,key=value`."""
    if text.lstrip().startswith("{"):
        try:
            return json.loads(text)
        except ValueError as error:
            raise ArgumentTypeError(f"{text!r} is not valid JSON: {error}") from None
    entries = [entry.partition("=") for entry in text.split(",")]
    if not all(key.strip() and sign for key, sign, _ in entries):
        raise ArgumentTypeError(f"{text!r} is neither KEY=VALUE nor a JSON object")
    return {key.strip().replace("-", "_"): _value(value.strip()) for key, _, value in entries}


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


class _Merge(Action):
    def __call__(self, parser: ArgumentParser, args: Namespace, values: Any, flag: str | None = None) -> None:
        setattr(args, self.dest, getattr(args, self.dest, {}) | values)
