"""A spec's fields as flags, so that the command line and the API cannot drift apart."""

import json
from argparse import SUPPRESS, Action, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable, Collection, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from palmforge.specs.base import Spec
from palmforge_service.cli.text import plain

Schema = dict[str, Any]
# Beside these, a repeatable flag has its singular. A field's own name always works.
_ALIASES = {"samples_per_identity": "samples", "options": "option"}
_NUMBERS = {"integer": (int, "N"), "number": (float, "X")}
_PREFIX = "field."


def add_flags(parser: ArgumentParser, spec: type[Spec], skip: Collection[str] = ()) -> None:
    """Where a spec has both `x` and a list `xs`, they share the flag `--x`."""
    schema = spec.model_json_schema()
    fields, required = schema["properties"], schema.get("required", [])
    definitions = schema.get("$defs", {})
    for name, field in sorted(fields.items(), key=lambda item: item[0] not in required):
        singular = name.removesuffix("s")
        if name in skip or f"{name}s" in fields or (singular in skip and singular in fields):
            continue
        options = _options(name, field, definitions)
        alias = singular if options.get("action") is _Extend else _ALIASES.get(name)
        flags = dict.fromkeys(f"--{each.replace('_', '-')}" for each in (alias, name) if each)
        parser.add_argument(
            *flags, dest=_PREFIX + name, default=SUPPRESS, required=name in required, **options
        )


def add_argument(parser: ArgumentParser, spec: type[Spec], name: str) -> None:
    """The field `name`, or its list `names` if the spec has one, as words with no flag."""
    schema = spec.model_json_schema()
    several = f"{name}s" in schema["properties"]
    field = name + "s" * several
    options = _options(field, schema["properties"][field], schema.get("$defs", {}))
    if several:
        options |= {"nargs": "+", "action": _ExtendByWords}
    options["metavar"] = name.upper()
    parser.add_argument(_PREFIX + field, default=SUPPRESS, **options)


def given_fields(args: Namespace, spec: type[Spec]) -> dict[str, Any]:
    """Only what was typed: the spec fills in the rest. A lone word for `xs` becomes `x`, if that exists."""
    fields = {}
    for dest, value in vars(args).items():
        if dest.startswith(_PREFIX):
            name = dest.removeprefix(_PREFIX)
            lone = isinstance(value, list) and len(value) == 1 and isinstance(value[0], str)
            if lone and name.endswith("s") and name[:-1] in spec.model_fields:
                name, value = name[:-1], value[0]
            fields[name] = value
    return fields


def _forms(field: Schema, definitions: Schema) -> list[Schema]:
    """The plain types of which a field may be one."""
    if "$ref" in field:
        return _forms(definitions[field["$ref"].rpartition("/")[2]], definitions)
    if members := field.get("anyOf") or field.get("oneOf"):
        return [form for member in members for form in _forms(member, definitions)]
    return [] if field.get("type") == "null" else [field]


def _options(name: str, field: Schema, definitions: Schema) -> dict[str, Any]:
    forms = _forms(field, definitions)
    notes = [field.get("description", forms[0].get("description", ""))]
    listed = next((form for form in forms if form.get("type") == "array"), None)
    if listed:
        forms = _forms(listed.get("items", {}), definitions)
    types = {form.get("type", "string") for form in forms}
    keys = [key for form in forms for key in form.get("properties", {})]
    words = [word for form in forms for word in form.get("enum", [form.get("const")]) if word is not None]
    closed = all("enum" in form or "const" in form for form in forms if form.get("type") != "object")

    options: dict[str, Any]
    convert: Callable[[str], Any] = str
    metavar = name.upper().removesuffix("S") if listed else name.upper()
    if "subset" in keys and "string" in types:
        convert, metavar = _dataset_part, "DATASET[:KEY=VALUE]"
    elif "object" in types:
        convert = parse_mapping if types == {"object"} else _word_or_mapping
        metavar = "KEY=VALUE" if types == {"object"} else "NAME|KEY=VALUE"
        notes += [f"Names: {plain(words)}." * bool(words), f"Keys: {plain(keys)}." * bool(keys)]
    elif len(types) == 1 and (number := _NUMBERS.get(min(types))):
        convert, metavar = number
    elif types != {"string"}:
        convert = _value
    if types == {"boolean"} and not listed:
        options = {"action": _Switch}
    elif listed:
        commas = closed or types <= _NUMBERS.keys()
        options = {"action": _Extend, "type": partial(_items, convert, commas), "metavar": metavar}
        notes += [f"Any of: {plain(words)}." * (bool(words) and "object" not in types), "Repeatable."]
    elif "object" in types:
        options = {"action": _Merge, "type": convert, "metavar": metavar}
    else:
        options = {"type": convert, **({"choices": words} if closed else {"metavar": metavar})}
    if field.get("default") not in (None, [], {}):
        notes.append(f"Default: {plain(field['default'])}.")
    return {**options, "help": " ".join(filter(None, notes)).replace("%", "%%")}


def parse_mapping(text: str) -> dict[str, Any]:
    """A JSON object, or `key=value,key=value`, in which `outer.inner` is a key of an inner object."""
    if text.lstrip().startswith("{"):
        try:
            return json.loads(text, object_pairs_hook=lambda pairs: _merged({k: v} for k, v in pairs))
        except ValueError as error:
            raise ArgumentTypeError(f"{text!r} is not valid JSON: {error}") from None
    mappings = []
    for key, sign, word in (entry.partition("=") for entry in text.split(",")):
        if not key.strip() or not sign:
            raise ArgumentTypeError(f"{text!r} is neither KEY=VALUE nor a JSON object")
        value = _value(word.strip())
        for part in reversed(key.strip().replace("-", "_").split(".")):
            value = {part: value}
        mappings.append(value)
    return _merged(mappings)


def _merged(mappings: Iterable[dict[str, Any]]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for mapping in mappings:
        for key, value in mapping.items():
            if key in merged and not (isinstance(value, dict) and isinstance(merged[key], dict)):
                raise ArgumentTypeError(f"{key} is given twice")
            merged[key] = _merged([merged[key], value]) if key in merged else value
    return merged


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


def _is_mapping(text: str) -> bool:
    return "=" in text or text.lstrip().startswith("{")


def _word_or_mapping(text: str) -> Any:
    return parse_mapping(text) if _is_mapping(text) else text


def _dataset_part(text: str) -> str | dict[str, Any]:
    if text.startswith("{"):
        return parse_mapping(text)
    for place in (place for place, letter in enumerate(text) if letter == ":"):
        key = text[place + 1 :].partition("=")[0].strip()
        if _is_mapping(text[place:]) and (key.startswith("{") or key.replace("-", "_").isidentifier()):
            whole = {"dataset": text[:place], "subset": parse_mapping(text[place + 1 :])}
            return text if Path(text).expanduser().is_dir() else whole
    return text


def _items(convert: Callable[[str], Any], commas: bool, text: str) -> list[Any]:
    """`commas` says that no item holds one, so that they part items."""
    words = text.split(",") if commas and not _is_mapping(text) else [text]
    try:
        return [convert(word.strip() if commas else word) for word in words]
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a list of numbers") from None


class _Extend(Action):
    def __call__(self, parser: ArgumentParser, args: Namespace, values: Any, flag: str | None = None) -> None:
        setattr(args, self.dest, [*getattr(args, self.dest, []), *values])


class _ExtendByWords(Action):
    def __call__(self, parser: ArgumentParser, args: Namespace, values: Any, flag: str | None = None) -> None:
        setattr(args, self.dest, [item for items in values for item in items])


class _Merge(Action):
    def __call__(self, parser: ArgumentParser, args: Namespace, values: Any, flag: str | None = None) -> None:
        if self.dest in args:
            earlier = getattr(args, self.dest)
            if not (isinstance(earlier, dict) and isinstance(values, dict)):
                parser.error(f"{flag} takes one name, or keys with values, but not both or two names")
            try:
                values = _merged([earlier, values])
            except ArgumentTypeError as error:
                parser.error(f"argument {flag}: {error}")
        setattr(args, self.dest, values)


class _Switch(BooleanOptionalAction):
    def __call__(self, parser: ArgumentParser, args: Namespace, values: Any, flag: str | None = None) -> None:
        earlier = getattr(args, self.dest, None)
        super().__call__(parser, args, values, flag)
        if earlier not in (None, getattr(args, self.dest)):
            parser.error(f"{' and '.join(self.option_strings)} contradict each other")
