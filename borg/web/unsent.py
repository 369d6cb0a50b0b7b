"""A form that arrived after its session had ended. It is handed back, so that nothing that was typed is lost."""

from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

from starlette.requests import Request

from borg.web.access import Form
from borg.web.rendering import base_of

# The forms that people type into.
_PATHS = ("/trace/edit", "/trace/rate", "/record", "/conflicts")
_TYPED = ("approach_summary", "fix", "root_cause", "dead_ends", "verify", "task_description", "comment")


class UnsentForm(NamedTuple):
    address: str  # Below the pages' base, with its query.
    fields: list[tuple[str, str]]

    @property
    def typed(self) -> list[tuple[str, str]]:
        return [(name, text) for name, text in self.fields if name in _TYPED and text.strip()]

    @property
    def packed(self) -> str:
        """The fields as one value, to be carried through the sign-in form."""
        return urlencode(self.fields)


def unsent_form(request: Request, form: Form) -> UnsentForm | None:
    address = f"{request.url.path.removeprefix(base_of(request))}?{request.url.query}"
    fields = [(name, value) for name, values in form.items() for value in values]
    return _checked(address, fields)


def unpack(address: str, packed: str) -> UnsentForm | None:
    return _checked(address, parse_qsl(packed, keep_blank_values=True))


def _checked(address: str, fields: list[tuple[str, str]]) -> UnsentForm | None:
    unsent = UnsentForm(address, [(name, value) for name, value in fields if name != "csrf"])
    # A local dashboard that was restarted has another base, so the old one is still in the path.
    return unsent if unsent.typed and address.partition("?")[0].endswith(_PATHS) else None
