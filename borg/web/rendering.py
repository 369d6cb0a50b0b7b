"""Templates. Everything is escaped: no filter here returns markup."""

from functools import cache, partial
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse

from borg.service.core.read import abbreviation
from borg.text import clip
from borg.web import display, fix_text


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("borg.web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = (
        *(display.ago, display.moment, display.percent, display.count, display.sentence),
        *(
            display.person,
            display.entry_point,
            display.direction,
            display.pretty,
            display.figure,
            display.unlinked,
            display.field_name,
        ),
        *(fix_text.blocks, fix_text.gist, fix_text.diff_lines, fix_text.code_spans, abbreviation, clip),
    )
    environment.filters.update({function.__name__: function for function in filters})
    environment.tests["web_address"] = display.is_web_address
    return environment


def base_of(request: Request) -> str:
    return str(request.scope.get("root_path", ""))


def url_of(request: Request, path: str, /, **query: object) -> str:
    """A page's URL. Ids go in the query string, as an id may be any text, even "..", which a path cannot hold."""
    given = urlencode({name: value for name, value in query.items() if value})
    return f"{base_of(request)}{path}{'?' if given else ''}{given}"


def render(request: Request, template: str, status: int, /, **context: Any) -> HTMLResponse:
    common = {"url": partial(url_of, request), "status": status, "visit": None, "done": None, "back": "", "problem": ""}
    return HTMLResponse(_environment().get_template(template).render(common | context), status)
