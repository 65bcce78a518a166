"""The OpenAPI description of an endpoint, and a page that shows it without any outside script."""

from __future__ import annotations

from html import escape
from typing import Any

from popout._options import flag
from popout.actions import Action
from popout.web.service import endpoint_options

_BINARY = {"type": "string", "format": "binary"}
_ERRORS = {
    "403": "The Host or Origin header is not allowed",
    "410": "The photo is not remembered any more",
    "413": "The body, a picture, a result or a carve is over a limit",
    "422": "The picture or an option cannot be used",
    "503": "The queue is full",
}


def operation(kind: type[Action]) -> dict[str, Any]:
    """The OpenAPI operation of an action."""
    parameters, files = [], {"image": _BINARY}
    for option in endpoint_options(kind):
        schema: dict[str, Any] = {"type": "boolean" if option.parse is flag else "string"}
        if option.repeats:
            schema = {"type": "array", "items": schema}
        elif option.default is not None:
            schema["default"] = option.default if option.parse is flag else str(option.default)
        text = (
            "a method's name, as /v1/methods lists them" if option.name == "method" else option.help
        )
        text += f" ({option.form})" if option.form and option.parse is not flag else ""
        parameters.append(
            {"name": option.name, "in": "query", "description": text, "schema": schema}
        )
        if option.picture:
            files[option.name] = _BINARY
    form = {"type": "object", "properties": files}
    error = {"type": "object", "properties": {"detail": {"type": "string"}}}
    result = {
        "image/*": {"schema": _BINARY},
        "application/json": {},
        "application/zip": {"schema": _BINARY},
    }
    return {
        "summary": kind.__doc__,
        "parameters": parameters,
        "requestBody": {
            "content": {"image/*": {"schema": _BINARY}, "multipart/form-data": {"schema": form}}
        },
        "responses": {
            "200": {
                "description": "The result; a ZIP file if there are several",
                "content": result,
            },
            **{
                status: {"description": text, "content": {"application/json": {"schema": error}}}
                for status, text in _ERRORS.items()
            },
        },
    }


def page(schema: dict[str, Any]) -> str:
    """Render an OpenAPI document as HTML."""

    def rows(items: Any) -> str:
        cells = "".join(f"<tr><th><code>{escape(a)}</code><td>{escape(b)}" for a, b in items)
        return f"<table>{cells}</table>"

    sections = [
        f"<section class=card><h2>{verb.upper()} {escape(path)}</h2><p>{escape(details['summary'])}"
        + rows((p["name"], p["description"]) for p in details.get("parameters", []))
        + "</section>"
        for path, verbs in schema["paths"].items()
        for verb, details in verbs.items()
    ]
    return (
        "<!doctype html><html lang=en><meta charset=utf-8><title>Popout API</title>"
        '<meta name=viewport content="width=device-width,initial-scale=1">'
        "<link rel=stylesheet href=style.css><link rel=icon href=icon.svg>"
        "<header><h1>Popout API</h1><a href=openapi.json>openapi.json</a></header>"
        f"<main class=reference><p>{escape(schema['info']['description'])}{''.join(sections)}"
        f"<section class=card><h2>Errors</h2>{rows(_ERRORS.items())}</section></main>"
    )
