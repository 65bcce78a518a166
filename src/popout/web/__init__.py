"""The HTTP service and its page."""

from popout.errors import require

for _module in ("cachetools", "fastapi", "jinja2", "mimeparse", "python_multipart", "uvicorn"):
    require(_module, "web")

from popout.web.app import create_app  # noqa: E402
from popout.web.settings import Settings  # noqa: E402

__all__ = ["Settings", "create_app"]
