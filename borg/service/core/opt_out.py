"""Whether a caller has opted out, so that its lookups are not logged and nothing is sent to the team."""

import os
from contextlib import suppress
from pathlib import Path

from borg.capture.privacy import Ignored
from borg.project import project_root
from borg.service.core.caller import Caller, EntryPoint
from borg.store.conversations import private_is_live


def opt_out_reason(home: Path, caller: Caller, text: str = "") -> str:
    """Why the caller has opted out, or "". `text` is what the operation is about, which may name an ignored file."""
    if caller.private:
        return "this conversation is private"
    if caller.remote_user:
        return ""
    # Only hooks and saved runs say which conversation they are from. The others may be any that is open here.
    knows_conversation = caller.entry_point in (EntryPoint.HOOK, EntryPoint.LEARN)
    folders = [os.path.abspath(os.path.expanduser(caller.folder.replace("\0", "")))] if caller.folder else []
    if not knows_conversation:
        with suppress(OSError):
            folders.append(os.getcwd())
    for folder in dict.fromkeys(folders):
        ignored = Ignored(folder)
        if ignored.everything or ignored.named_in(text):
            return ".borgignore covers this project or a file in the error"
        if not knows_conversation and private_is_live(home, project_root(folder)):
            return "a #private conversation is open in this project"
    return ""
