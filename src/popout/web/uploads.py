"""Reading a request's photo and options, in memory and within the limits."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, Collection
from typing import NamedTuple

from fastapi import HTTPException, Request
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect

from popout.errors import LimitError, OptionError
from popout.image.read import ClientText

_PATIENCE = 60
"""Seconds that an upload may take."""


class Upload(NamedTuple):
    """The photo, if one was sent, and each option's values: text, or the bytes of a picture."""

    photo: bytes
    name: str
    values: dict[str, list[ClientText | bytes]]


async def receive(request: Request, pictures: Collection[str], limit: int) -> Upload:
    """Read the body. In a form, a file is the photo unless it is named as one of ``pictures``."""
    too_large = LimitError(f"the request is over the limit of {limit:,} bytes")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large

    async def chunks() -> AsyncGenerator[bytes]:
        size = 0
        async for chunk in request.stream():
            size += len(chunk)
            if size > limit:
                raise too_large
            yield chunk

    photo, name = b"", "photo"
    fields: list[tuple[str, str | bytes]] = list(request.query_params.multi_items())
    try:
        async with asyncio.timeout(_PATIENCE):
            if not request.headers.get("content-type", "").startswith("multipart/form-data"):
                photo = b"".join([chunk async for chunk in chunks()])
            else:
                parser = MultiPartParser(request.headers, chunks(), max_files=8, max_fields=100)
                parser.spool_max_size = limit + 1  # So that nothing is spooled to disk.
                for field, part in (await parser.parse()).multi_items():
                    if isinstance(part, str) or field in pictures:
                        fields.append((field, part if isinstance(part, str) else await part.read()))
                    elif photo:
                        raise OptionError("send one photo in each request")
                    else:
                        photo, name = await part.read(), part.filename or name
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, f"the upload did not finish within {_PATIENCE} seconds") from None
    except (LimitError, OptionError):
        raise
    except (MultiPartException, ValueError) as error:
        raise OptionError(f"the form cannot be read: {error}") from error

    values: dict[str, list[ClientText | bytes]] = {}
    for field, value in fields:
        text = ClientText(value) if isinstance(value, str) else value
        values.setdefault(field.replace("-", "_"), []).append(text)
    return Upload(photo, name, values)
