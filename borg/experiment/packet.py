"""A packet: a folder with the plan, the rows and their SHA-256 manifest."""

import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from borg.errors import InvalidInput
from borg.experiment.plan import Plan, Row, validated
from borg.text import decode

PLAN, ROWS, MANIFEST = "plan.json", "rows.jsonl", "manifest.sha256"
MAX_FILE_BYTES = 500_000_000


class Packet(NamedTuple):
    plan: Plan
    rows: list[Row]


def write_packet(folder: Path, packet: Packet) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InvalidInput(f"{folder} already holds something; name a new folder for the packet")
    files = {
        PLAN: (json.dumps(packet.plan.to_dict(), indent=2) + "\n").encode(),
        ROWS: "".join(row.model_dump_json(exclude_defaults=True) + "\n" for row in packet.rows).encode(),
    }
    files[MANIFEST] = "".join(f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in files.items()).encode()
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)


def read_packets(folders: Sequence[Path]) -> Packet:
    """The packets as one. Raises InvalidInput if one fails its manifest, is malformed or follows another plan."""
    packets = [_read(folder) for folder in folders]
    if not packets:
        raise InvalidInput("there is no packet")
    for folder, packet in zip(folders, packets, strict=True):
        if packet.plan != packets[0].plan:
            raise InvalidInput(f"{folder} follows another plan than {folders[0]}")
    return Packet(packets[0].plan, [row for packet in packets for row in packet.rows])


def read_plan(path: Path) -> Plan:
    """From a plan file, or from a packet's folder."""
    file = path / PLAN if path.is_dir() else path
    return validated(Plan, decode(_content(file)), str(file))


def _read(folder: Path) -> Packet:
    listed = re.findall(r"(?m)^([0-9a-fA-F]{64}) [ *](?:\./)?(\S+)", decode(_content(folder / MANIFEST)))
    digests = {name: digest.lower() for digest, name in listed}
    files = {name: _content(folder / name) for name in (PLAN, ROWS)}
    for name, data in files.items():
        if digests.get(name) != hashlib.sha256(data).hexdigest():
            raise InvalidInput(f"{folder / name} does not have the SHA-256 that {MANIFEST} gives it")
    lines = enumerate(decode(files[ROWS]).split("\n"), 1)
    rows = [validated(Row, line, f"{folder / ROWS}, line {number}") for number, line in lines if line.strip()]
    plan = validated(Plan, decode(files[PLAN]), str(folder / PLAN))
    if not plan.trial and any(row.tool_calls is None for row in rows):
        raise InvalidInput(f"{folder / ROWS}: field 'tool_calls': only a trial's rows may leave it null")
    return Packet(plan, rows)


def _content(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InvalidInput(f"{path} is larger than {MAX_FILE_BYTES:,} bytes")
        return path.read_bytes()
    except OSError as error:
        raise InvalidInput(f"cannot read {path}: {error.strerror}") from None
