"""Words for the schema of a figure's config entry."""

from typing import Any

Schema = dict[str, Any]

COUNT: Schema = {"type": "integer", "minimum": 1}
POSITIVE: Schema = {"type": "number", "exclusiveMinimum": 0}
FACTOR: Schema = {"type": "number", "exclusiveMinimum": 1}
FRACTION: Schema = {"type": "number", "exclusiveMinimum": 0, "maximum": 1}
WINDOW: Schema = {"type": "array", "items": COUNT, "minItems": 2, "maxItems": 2, "format": "window"}
NAME: Schema = {"type": "string", "pattern": "^[A-Za-z0-9][A-Za-z0-9.-]*$"}
ACTIVATION: Schema = {"type": "string", "format": "activation"}
MLP_ACTIVATION: Schema = {"enum": ["linear", "relu", "tanh", "erf", "gelu"]}


def at_least(least: int) -> Schema:
    return {"type": "integer", "minimum": least}


def several(item: Schema, least: int = 1) -> Schema:
    return {"type": "array", "items": item, "minItems": least, "uniqueItems": True}


def exactly(**keys: Schema) -> Schema:
    """A mapping with all of these keys and no other."""
    return {"type": "object", "properties": keys, "required": list(keys), "additionalProperties": False}


def entry(**sections: dict[str, Schema]) -> Schema:
    """A figure's entry, from its sections: `measure`, `fit` and `claims`."""
    return exactly(**{name: exactly(**keys) for name, keys in sections.items()})
