"""Reading a request's photo and options, in memory and within the limits."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, Collection, Iterable
from typing import NamedTuple, TypeAlias

from fastapi import HTTPException, Request
from starlette.formparsers import MultiPartException, MultiPartParser

from popout.errors import LimitError, OptionError

_UPLOAD_SECONDS = 60
_MAX_FILES, _MAX_FIELDS = 8, 1000

Fields: TypeAlias = list[tuple[str, str | bytes]]
"""Each option's name and value, in the order sent: text, or the bytes of a picture."""


class Upload(NamedTuple):
    """A photo's file and the name that the client gave it."""

    data: bytes
    name: str = "photo"


def named_fields(pairs: Iterable[tuple[str, str | bytes]]) -> Fields:
    """The pairs under the options' own names, which a client may spell with hyphens."""
    return [(name.replace("-", "_"), value) for name, value in pairs]


class UploadReader:
    """Reads bodies of up to ``max_body`` bytes, while all unfinished ones fit in ``max_total``.

    Past that, the upload that has been silent the longest is dropped. So stalled uploads cannot
    keep out one that is arriving, however many they are.
    """

    def __init__(self, max_body: int, max_total: int) -> None:
        self._max_body, self._max_total = max_body, max_total
        self._received: dict[asyncio.Timeout, int] = {}
        """The bytes of each unfinished upload, under its deadline; the longest silent first."""

    async def read(
        self, request: Request, pictures: Collection[str]
    ) -> tuple[Upload | None, Fields]:
        """Read the body. In a form, a file is the photo unless named as one of ``pictures``."""
        self._check_size(int(request.headers.get("content-length", 0)))
        deadline = asyncio.timeout(_UPLOAD_SECONDS)
        try:
            async with deadline:
                chunks = self._chunks(request, deadline)
                if request.headers.get("content-type", "").startswith("multipart/form-data"):
                    upload, pairs = await self._form(request, chunks, pictures)
                else:
                    upload, pairs = Upload(b"".join([chunk async for chunk in chunks])), []
        except TimeoutError:
            detail = f"the upload stalled, or did not finish within {_UPLOAD_SECONDS} seconds"
            raise HTTPException(408, detail, {"Connection": "close"}) from None
        finally:
            self._received.pop(deadline, None)
        fields = named_fields([*request.query_params.multi_items(), *pairs])
        return upload if upload and upload.data else None, fields

    async def _chunks(self, request: Request, deadline: asyncio.Timeout) -> AsyncGenerator[bytes]:
        size = 0
        async for chunk in request.stream():
            size += len(chunk)
            self._check_size(size)
            self._received.pop(deadline, None)
            self._received[deadline] = size
            self._drop_stalled()
            yield chunk

    def _drop_stalled(self) -> None:
        while sum(self._received.values()) > self._max_total:
            deadline = next(iter(self._received))
            del self._received[deadline]
            if not deadline.expired():
                deadline.reschedule(0)

    def _check_size(self, size: int) -> None:
        if size > self._max_body:
            raise LimitError(f"the request is over the limit of {self._max_body:,} bytes")

    async def _form(
        self, request: Request, chunks: AsyncGenerator[bytes], pictures: Collection[str]
    ) -> tuple[Upload | None, Fields]:
        parser = MultiPartParser(
            request.headers, chunks, max_files=_MAX_FILES, max_fields=_MAX_FIELDS
        )
        parser.spool_max_size = self._max_body + 1  # So that nothing is spooled to disk.
        try:
            form = await parser.parse()
        except LimitError:
            raise
        except (MultiPartException, ValueError) as error:
            raise OptionError(f"the form cannot be read: {error}") from error
        upload, pairs = None, Fields()
        for name, part in form.multi_items():
            if isinstance(part, str) or name in pictures:
                pairs.append((name, part if isinstance(part, str) else await part.read()))
            elif upload and upload.data:
                raise OptionError("send one photo in each request")
            else:
                upload = Upload(await part.read(), part.filename or "photo")
        return upload, pairs
