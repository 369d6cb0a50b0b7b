"""Checks on every request: the origin and size of a POST, and the response's security headers."""

from collections.abc import AsyncGenerator
from urllib.parse import parse_qsl

from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from borg.web.access import Form, Refused

MAX_FORM_BYTES = 4 * 1024 * 1024
_MAX_FIELDS = 200
# A browser that is cut off while it sends shows a connection error instead of the answer.
_DISCARDED_BYTES = 64 * 1024 * 1024
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; "
        "base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # With no-referrer, browsers would send "Origin: null" from our own forms.
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def check_origin(request: Request) -> None:
    """Refuse a cross-origin POST. SameSite cookies are not enough, as they ignore the port."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    # Prefer Sec-Fetch-Site, which stays correct behind a proxy that rewrites Host.
    if site is not None:
        is_ours = site == "same-origin"
    else:
        is_ours = origin is None or origin.lower().partition("://")[2] == request.headers.get("host", "").lower()
    if not is_ours:
        raise Refused("this request came from another site, so nothing was changed")


async def read_form(request: Request) -> Form:
    """A long paste comes as multipart, because URL-encoding can triple its size."""
    limit = min(MAX_FORM_BYTES, request.scope.get("max_body", MAX_FORM_BYTES))
    body, size = bytearray(), 0
    async for chunk in request.stream():
        size += len(chunk)
        if size <= limit:
            body += chunk
        elif size > limit + _DISCARDED_BYTES:
            break
    if size > limit:
        raise HTTPException(413, f"the form is over the limit of {limit:,} bytes; send less text, such as a log's end")
    is_multipart = request.headers.get("content-type", "").startswith("multipart/form-data")
    try:
        fields = await _multipart_fields(request, bytes(body)) if is_multipart else _encoded_fields(bytes(body))
    except (ValueError, MultiPartException):
        raise HTTPException(400, f"the form is malformed, holds a file or has more than {_MAX_FIELDS} fields") from None
    form: Form = {}
    for name, value in fields:
        form.setdefault(name, []).append(value.replace("\r\n", "\n"))  # Browsers send every line break as CRLF.
    return form


def _encoded_fields(body: bytes) -> list[tuple[str, str]]:
    return parse_qsl(body.decode(errors="replace"), keep_blank_values=True, max_num_fields=_MAX_FIELDS)


async def _multipart_fields(request: Request, body: bytes) -> list[tuple[str, str]]:
    async def stream() -> AsyncGenerator[bytes, None]:
        yield body

    # With no files allowed, nothing is spooled to disk.
    parser = MultiPartParser(request.headers, stream(), max_files=0, max_fields=_MAX_FIELDS, max_part_size=len(body))
    return [(name, str(value)) for name, value in (await parser.parse()).multi_items()]
