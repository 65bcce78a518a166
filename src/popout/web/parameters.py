"""What a client may set at each endpoint.

This is an allowlist by type. An option is offered only if its kind says what text a remote client
may send, or takes an uploaded picture. So a new option is closed until its kind opens it.
"""

from __future__ import annotations

from typing import NamedTuple

from popout._options import Option, Options, choice, flag, number, option, several, text
from popout.actions import ACTIONS
from popout.analysis import AnalysisOptions
from popout.image import formats

ENDPOINTS = {name: action.__doc__ or "" for name, action in ACTIONS.items()}
"""Each action's name and summary."""

_POST_ONLY = ("remember", "photo")


class ServiceOptions(Options):
    """The options that every endpoint has beside its action's."""

    method: str | None = option(text, "a method's name, as /v1/methods lists them", default=None)
    fallback: str | None = option(
        text, "a second method for doubtful photos, from the same list", default=None
    )
    set: tuple[str, ...] = option(
        several(text),
        "change a parameter of the method",
        default=(),
        form="PARAMETER=VALUE",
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
        text, "a remembered photo's key, in place of a body", default=None, form="KEY"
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


def offered(action: str, *, with_body: bool = True) -> dict[str, Option]:
    """The options that a client may send to an endpoint, by name."""
    declared = (*AnalysisOptions.options(), *ACTIONS[action].options(), *ServiceOptions.options())
    return {
        o.name: o
        for o in declared
        if (o.kind.remote_text or (o.kind.picture and with_body))
        and (with_body or o.name not in _POST_ONLY)
    }


def parameters(action: str, *, with_body: bool = True) -> dict[str, Parameter]:
    """The same options, as the reference shows them."""
    return {
        name: Parameter(
            name,
            o.help,
            "" if o.kind is flag else o.kind.form,
            o.default if o.kind is flag else None if o.default in (None, ()) else str(o.default),
            o.kind.repeats,
            o.kind.picture and with_body,
        )
        for name, o in offered(action, with_body=with_body).items()
    }
