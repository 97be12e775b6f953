"""Flattens the OpenAPI document into what its readable page shows."""

from webapp.views.api.openapi import Data


def outline(document: Data) -> Data:
    operations = [
        _operation(path, method, operation)
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
    ]
    shapes = {
        name: [_entry(key, value, value["description"]) for key, value in schema["properties"].items()]
        for name, schema in document["components"]["schemas"].items()
    }
    return {"info": document["info"], "operations": operations, "shapes": shapes.items()}


def _operation(path: str, method: str, operation: Data) -> Data:
    parameters = [_entry(given["name"], given["schema"], given["description"]) for given in operation["parameters"]]
    answers = [
        _entry(status, answer["content"]["application/json"]["schema"], answer["description"])
        for status, answer in operation["responses"].items()
    ]
    return operation | {"path": path, "method": method.upper(), "parameters": parameters, "answers": answers}


def _entry(name: str, schema: Data, description: str) -> Data:
    shape = schema.get("items", schema).get("$ref", "").rpartition("/")[2]
    return {"name": name, "type": _in_words(schema), "shape": shape, "description": description}


def _in_words(schema: Data) -> str:
    if "$ref" in schema:
        return str(schema["$ref"].rpartition("/")[2])
    if "items" in schema:
        return f"list of {_in_words(schema['items'])}"
    if "additionalProperties" in schema:
        return f"{_in_words(schema['additionalProperties'])} by name"
    types = [schema["type"]] if isinstance(schema["type"], str) else schema["type"]
    words = ", ".join(schema.get("enum", ())) or " or ".join([schema.get("format", types[0]), *types[1:]])
    return f"{words} (default {schema['default']})" if "default" in schema else words
