"""Whether a caller has opted out, so that its lookups are not logged and nothing is sent to the team."""

import os
from contextlib import suppress
from pathlib import Path

from borg.capture import opt_out
from borg.capture.opt_out import Reason
from borg.service.core.caller import Caller, EntryPoint


def opt_out_reason(home: Path, caller: Caller, text: str = "") -> Reason:
    """`text` is what the operation is about, which may name an ignored file."""
    if caller.private:
        return Reason.PRIVATE
    if caller.remote_user:
        return Reason.NONE
    folders = [os.path.abspath(os.path.expanduser(caller.folder.replace("\0", "")))] if caller.folder else []
    # Only hooks and saved runs say which conversation they are from.
    if caller.entry_point in (EntryPoint.HOOK, EntryPoint.LEARN):
        return opt_out.of_folder(folders[0], text) if folders else Reason.NONE
    if caller.entry_point is EntryPoint.MCP and not folders:
        return Reason.UNKNOWN_PROJECT
    with suppress(OSError):
        folders.append(os.getcwd())
    reasons = (opt_out.of_anonymous_call(home, folder, text) for folder in dict.fromkeys(folders))
    return next(filter(None, reasons), Reason.NONE)
