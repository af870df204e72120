"""A second verifier, written from docs/format.md and sharing no code with prekick.

It is plain and slow on purpose, and does steps 1 to 4 of "Verifying". It leaves out step 5: it
opens no RFC 3161 token and checks no cosignature. Nor does it read receipts or published folders.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path

from .second_verifier_notes import leaf_hash, read_checkpoint, read_key, tree_root
from .second_verifier_rules import Rules
from .second_verifier_spelling import Broken, need, read_entry

FORMAT = 1


@dataclass
class Verdict:
    outcome: str
    """`accepted`, `refused`, or `newer` for a format that this verifier cannot check."""
    entry: int | None = None
    """The position of the first bad entry, if an entry is at fault."""
    why: str = field(default="", compare=False)


def read_export(path: Path) -> tuple[list[bytes], str]:
    lines = path.read_bytes().removesuffix(b"\n").split(b"\n")
    *bodies, last = (line.removesuffix(b"\r") for line in lines)
    return bodies, json.loads(last)["checkpoint"]


def is_newer(body: bytes) -> bool:
    try:
        entry = json.loads(body.decode())
    except (ValueError, RecursionError):
        return False
    return (
        type(entry) is dict
        and entry.get("kind") in ("genesis", "upgrade")
        and type(entry.get("format")) is int
        and entry["format"] > FORMAT
    )


def verify(bodies: list[bytes], note: str, owner_key: str | None = None) -> Verdict:
    rules, leaves = Rules(), [leaf_hash(body) for body in bodies]
    outcome, position = "accepted", None
    try:
        # 1. The checkpoint is a well-formed signed note.
        checkpoint = read_checkpoint(note)

        # 2. Each entry is canonical, has the right seq and prev, and obeys its rules.
        for position, body in enumerate(bodies):
            if is_newer(body):
                outcome = "newer"
                break
            entry = read_entry(body)
            need(entry["seq"] == position, "seq is the position")
            prev = leaves[position - 1] if position else bytes(32)
            need(entry["prev"] == prev.hex(), "prev is the hash of the entry before")
            rules.obey(entry)
        position = None

        # 3. There are exactly SIZE entries, and their root is ROOT.
        need(len(bodies) == checkpoint.size, "exactly SIZE entries")
        need(tree_root(leaves) == checkpoint.root, "their root is ROOT")

        # 4. The key in entry 0 signed the checkpoint. A newer genesis need not show one.
        if rules.first:
            need(checkpoint.origin == rules.first["origin"], "the origin of entry 0")
            need(checkpoint.signed_by(read_key(rules.first["key"])), "signed by entry 0's key")
            need(owner_key in (None, rules.first["key"]), "the owner's key")
    except Broken as rule:
        return Verdict("refused", position, str(rule))
    return Verdict(outcome)
