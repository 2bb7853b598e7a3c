"""A JSON Schema of the spec format, for editors. It adds the shorthands to what pydantic derives."""

from typing import Any

from ..formats import dtypes
from .model import HARD_DATA, KINDS, Spec
from .sections import AXIS_KINDS, Distribution


def _without_noise(node: Any) -> Any:
    if isinstance(node, list):
        return list(map(_without_noise, node))
    if not isinstance(node, dict):
        return node
    is_schema = not all(isinstance(value, dict) for value in node.values())
    return {k: _without_noise(v) for k, v in node.items() if not (is_schema and k in ("title", "default"))}


def _one_or_many(item: dict[str, Any]) -> list[dict[str, Any]]:
    return [item, {"type": "array", "items": item}]


def schema() -> dict[str, Any]:
    Distribution.model_rebuild()  # before 2.14, pydantic cannot show a default whose model is not built yet
    root = _without_noise(Spec.model_json_schema())
    keys, parts = root["properties"], root["$defs"]

    def accept(field: dict[str, Any], *forms: dict[str, Any]) -> None:
        description = {"description": field["description"]} if "description" in field else {}
        field.clear()
        field.update(description, anyOf=list(forms))

    def part(name: str) -> dict[str, Any]:
        return {"$ref": f"#/$defs/{name}"}

    numbers = parts["Input"]["properties"]["special"]["items"]
    word, tolerance = {"type": "string"}, {"anyOf": [part("Tolerance"), {"const": "exact"}]}
    dtype = {"type": "string", "examples": [*dtypes.GROUPS, *dtypes.FORMATS]}
    by_name = {"type": "object", "additionalProperties": {"anyOf": [part("Input"), {"type": "null"}]}}
    accept(keys["inputs"], by_name, *_one_or_many(word))
    accept(keys["kind"], {"enum": list(KINDS)})
    accept(keys["without"], *_one_or_many({"enum": list(HARD_DATA)}))
    accept(keys["gradient"], part("Gradient"), {"type": "boolean"})
    accept(keys["tolerance"], {"const": "exact"}, {**parts["Tolerance"], "additionalProperties": tolerance})
    for name in ("dtypes", "rejects", "returns"):
        accept(keys[name], *_one_or_many(dtype))
    keys["attributes"]["additionalProperties"] = {"anyOf": [part("Attribute"), {"not": {"type": "object"}}]}
    accept(parts["Attribute"]["properties"]["kind"], {"enum": list(AXIS_KINDS)})
    accept(parts["Input"]["properties"]["special"], *_one_or_many(numbers))
    parts["Distribution"]["properties"]["parameters"]["items"]["additionalProperties"] = {
        "anyOf": _one_or_many(numbers)
    }
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "optest spec", **root}
