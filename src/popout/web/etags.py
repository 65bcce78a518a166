"""Entity tags, made from all that decides a result, so that they are known before the work."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from pathlib import Path

import popout
from popout.analysis import HINT_KINDS
from popout.web.uploads import Fields

_TRANSPORT = ("remember", "photo", "check")
"""Options that leave the result as it is."""


def digest(*parts: str | bytes) -> str:
    """A hash of these parts, in hexadecimal."""
    hasher = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        hasher.update(b"%d:" % len(data))
        hasher.update(data)
    return hasher.hexdigest()[:32]


def fields_digest(fields: Fields) -> str:
    """A hash of the options that shape a result. Order counts among hints, and within a name."""
    shaping = [field for field in fields if field[0] not in _TRANSPORT]
    shaping.sort(key=lambda field: "hints" if field[0] in HINT_KINDS else field[0])
    return digest(*(digest(*field) for field in shaping))


def software_digest(models: Iterable[Path]) -> str:
    """A hash of Popout's own files and of ``models``: an upgrade changes every tag."""
    package = Path(popout.__file__).parent
    own = sorted(p for p in package.rglob("*") if p.is_file() and "__pycache__" not in p.parts)
    return digest(*(digest(path.read_bytes()) for path in (*own, *models)))


def entity_tag(*parts: str) -> str:
    """The tag is weak, because another processor or encoder may give other bytes."""
    return f'W/"{digest(*parts)}"'


def matches(tag: str, if_none_match: str) -> bool:
    """Whether the client has this result already."""
    held = {item.strip().removeprefix("W/") for item in if_none_match.split(",")}
    return "*" in held or tag.removeprefix("W/") in held
