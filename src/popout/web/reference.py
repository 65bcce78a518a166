"""The OpenAPI description of an endpoint, and a page that shows it without any outside script."""

from __future__ import annotations

import shlex
from typing import Any

import jinja2

from popout.detectors import DEFAULT
from popout.web.parameters import ENDPOINTS, Parameter, parameters

DESCRIPTION = (
    "Send the photo as the body or as a file in a multipart form, and the options in the query."
    " An option that takes a picture is sent as a form file of that name."
)

_REQUIRED = {"crop": ("size", "aspect"), "carve": ("size", "remove")}
"""The actions that need at least one of some options."""
_EXAMPLE_REQUESTS = {
    "map": ("style=heat", "map.png"),
    "subjects": ("", ""),
    "cutout": ("size=800x800&margin=40&background=white&format=jpg", "cutout.jpg"),
    "crop": ("size=400x400&format=jpg", "crop.jpg"),
    "carve": ("size=400x400&format=jpg", "carve.jpg"),
}
"""A query, and the file to save to. Other actions need no option, and give a PNG."""
_EXAMPLE_VALUES = {
    "aspect": "16:9",
    "background": "white",
    "detail": "0.5",
    "energy": "backward",
    "exclude": "0,0,40,30",
    "fallback": "ranking",
    "format": "auto",
    "include": "80,60",
    "keep": "60,40,100,80",
    "margin": "5%",
    "method": "ranking",
    "preview": "480",
    "prior": "60,40,100,80",
    "quality": "85",
    "remove": "10,10,30,40",
    "shadow": "contact",
    "select": "80,60",
    "size": "400x300",
    "stage": "final",
    "style": "heat",
}
_STATUSES = {
    "304": "The result still has the ETag that If-None-Match gave",
    "403": "The Host or Origin header is not allowed",
    "404": "There is no such photo under the root folder",
    "406": "With format=auto, the Accept header allows no format",
    "408": "The upload stalled or was too slow",
    "410": "The photo is not remembered any more",
    "413": "The body, a picture, the results or a carve is over a limit",
    "422": "The picture or an option cannot be used",
    "503": "The queue is full",
}
_BINARY = {"type": "string", "format": "binary"}
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("popout.web"), autoescape=True, trim_blocks=True, lstrip_blocks=True
)


def post_operation(action: str) -> dict[str, Any]:
    """The OpenAPI operation of an action on an uploaded photo."""
    options = list(parameters(action).values())
    files = {"image": _BINARY} | {option.name: _BINARY for option in options if option.picture}
    form = {"type": "object", "properties": files}
    content = {"image/*": {"schema": _BINARY}, "multipart/form-data": {"schema": form}}
    return _operation(action, options, ("404",)) | {"requestBody": {"content": content}}


def get_operation(action: str) -> dict[str, Any]:
    """The OpenAPI operation of an action on a photo under the root folder."""
    options = list(parameters(action, with_body=False).values())
    operation = _operation(action, options, ("408", "410"))
    path = {
        "name": "path",
        "in": "path",
        "required": True,
        "description": "the photo's path under the root folder",
        "schema": {"type": "string"},
        "example": "photo.jpg",
    }
    return operation | {"parameters": [path, *operation["parameters"]]}


def _operation(action: str, options: list[Parameter], never: tuple[str, ...]) -> dict[str, Any]:
    error = {"type": "object", "properties": {"detail": {"type": "string"}}}
    result = {
        "image/*": {"schema": _BINARY},
        "application/json": {},
        "application/zip": {"schema": _BINARY},
    }
    responses: dict[str, Any] = {
        "200": {"description": "The result; a ZIP file if there are several", "content": result}
    }
    for status in sorted(_STATUSES.keys() - never):
        body = {} if status == "304" else {"content": {"application/json": {"schema": error}}}
        responses[status] = {"description": _STATUSES[status], **body}
    required = _REQUIRED.get(action, ())
    return {
        "summary": ENDPOINTS[action],
        "description": f"Required: {' or '.join(required) or 'no option'}.",
        "x-action": action,
        "x-required-one-of": list(required),
        "parameters": [_parameter(option) for option in options],
        "responses": responses,
    }


def _parameter(option: Parameter) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": "boolean" if isinstance(option.default, bool) else "string"}
    default = DEFAULT if option.name == "method" else option.default
    if option.repeats:
        schema = {"type": "array", "items": schema}
    elif default is not None:
        schema["default"] = default
    text = option.help + (f" ({option.form})" if option.form else "")
    parameter = {"name": option.name, "in": "query", "description": text, "schema": schema}
    if example := _EXAMPLE_VALUES.get(option.name):
        parameter["example"] = [example] if option.repeats else example
    return parameter


def _curl(address: str, verb: str, path: str, operation: dict[str, Any]) -> str:
    """A request to copy into a shell, for a photo named photo.jpg."""
    action = operation.get("x-action")
    query, output = _EXAMPLE_REQUESTS.get(action, ("", f"{action}.png")) if action else ("", "")
    url = address + path.replace("{path}", "photo.jpg") + (f"?{query}" if query else "")
    body = ["--data-binary", "@photo.jpg"] if verb == "post" else []
    return shlex.join(["curl", "--fail-with-body", *body, url, *(["-o", output] if output else [])])


def page(schema: dict[str, Any], address: str) -> str:
    """Render an OpenAPI document as HTML, with requests to the service at ``address``."""
    endpoints = [
        {"verb": verb.upper(), "path": path, "curl": _curl(address, verb, path, details), **details}
        for path, verbs in schema["paths"].items()
        for verb, details in verbs.items()
    ]
    return _TEMPLATES.get_template("reference.html").render(
        description=DESCRIPTION, endpoints=endpoints, statuses=_STATUSES
    )
