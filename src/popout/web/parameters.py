"""What a client may set at each endpoint."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from popout._options import Options, choice, flag, number, option, several
from popout.actions import ACTIONS
from popout.image import formats

ENDPOINTS = {name: action.__doc__ or "" for name, action in ACTIONS.items()}
"""Each action's name and summary."""

_POST_ONLY = ("remember", "photo")


class ServiceOptions(Options):
    """The options that every endpoint has beside its action's."""

    set: Sequence[str] = option(
        several(str),
        "change a parameter of the method",
        default=(),
        form="PARAMETER=VALUE",
        repeats=True,
    )
    format: str | None = option(
        choice(*formats.WRITABLE, "json", "auto"),
        "the result's format, by default as in the command; auto follows the Accept header",
        default=None,
    )
    quality: int | None = option(
        number(1, 100, whole=True), "for JPEG, WebP and AVIF", default=None
    )
    remember: bool = option(
        flag, "keep the photo in memory; Popout-Photo gives its key", default=False
    )
    photo: str | None = option(
        str, "a remembered photo's key, in place of a body", default=None, form="KEY"
    )
    preview: int | None = option(
        number(16, 1024, whole=True), "act on a copy with at most this long a side", default=None
    )
    check: bool = option(
        flag, "only check the options and limits, and give the result's file name", default=False
    )


class Parameter(NamedTuple):
    """One option as HTTP has it."""

    name: str
    help: str
    form: str
    """How the text is written, such as ``WxH``."""
    default: str | bool | None
    """A bool if the option is a flag."""
    repeats: bool
    picture: bool
    """Whether it may be a file in a form."""


def parameters(action: str, *, with_body: bool = True) -> dict[str, Parameter]:
    """An endpoint's options by name. The pixel limit is the service's own."""
    withheld = ("max_pixels",) if with_body else ("max_pixels", *_POST_ONLY)
    return {
        o.name: Parameter(
            o.name,
            "a method's name, as /v1/methods lists them" if o.name == "method" else o.help,
            "" if o.parse is flag else o.form,
            o.default if o.parse is flag else None if o.default in (None, ()) else str(o.default),
            o.repeats,
            o.picture and with_body,
        )
        for o in (*ACTIONS[action].options(), *ServiceOptions.options())
        if o.name not in withheld
    }
