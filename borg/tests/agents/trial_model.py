"""Runs a whole trial against a scripted model that takes a hint. Runs inside a new network namespace.

Standard input holds {"port", "command", "unaided", "aided", "hint"}. Standard output gets the command's result, and
each conversation's last request.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys

from scripted_model import ScriptedModel

SIOCSIFFLAGS, IFF_UP = 0x8914, 1


class HintTakingModel(ScriptedModel):
    """Makes the `unaided` calls in each conversation, or the `aided` ones once its first failure brings the hint."""

    def __init__(self, job):
        self.job, self.last_requests, self.messages, self.made = job, [], sys.maxsize, 0
        super().__init__(job["port"], [])

    def next_call(self, request):
        messages = len(request.get("messages") or request.get("input") or request.get("contents"))
        if messages <= self.messages:
            self.last_requests.append("")
            self.calls, self.made = self.job["unaided"], 0
        self.messages, self.last_requests[-1] = messages, json.dumps(request)
        if self.made == 1 and self.job["hint"] in self.last_requests[-1]:
            self.calls = self.job["aided"]
        self.made += 1
        return dict(self.calls[self.made - 1]) if self.made <= len(self.calls) else None


def main():
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    job = json.load(sys.stdin)
    model = HintTakingModel(job)
    done = subprocess.run(job["command"], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, timeout=1500)
    json.dump({"status": done.returncode, "output": done.stdout, "requests": model.last_requests}, sys.stdout)


if __name__ == "__main__":
    main()
