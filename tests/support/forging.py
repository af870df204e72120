"""Changing a ledger file behind the library's back, with or without its key."""

import json
import sqlite3
from contextlib import closing

from ledger.log import keys
from ledger.log.merkle import MemoryTree, leaf_hash
from ledger.log.notes import Checkpoint, VerifierKey


def sql(path, *statements):
    """Run statements with the triggers dropped. Each is text, or text and parameters."""
    with closing(sqlite3.connect(path)) as db, db:
        triggers = db.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall()
        for (name,) in triggers:
            db.execute(f"DROP TRIGGER {name}")
        for statement in statements:
            db.execute(*([statement] if isinstance(statement, str) else statement))


def bodies(path):
    with closing(sqlite3.connect(path)) as db:
        return [body for (body,) in db.execute("SELECT body FROM entries ORDER BY seq")]


def entries(path):
    return [json.loads(body) for body in bodies(path)]


def owners_key(path):
    return keys.find_signer(VerifierKey.parse(entries(path)[0]["key"]))


def resign(path, new_entries, signer=None, respell=lambda body: body):
    """Chain these entries afresh and sign them, by default with the real key."""
    signer, tree, prev, rows = signer or owners_key(path), MemoryTree(), "0" * 64, []
    for seq, entry in enumerate(new_entries):
        placed = {"kind": entry["kind"], "seq": seq, "prev": prev}
        placed |= {name: value for name, value in entry.items() if name not in placed}
        body = json.dumps(placed, separators=(",", ":"), ensure_ascii=False)
        body = respell(body) if seq == len(new_entries) - 1 else body
        tree.extend([leaf := leaf_hash(body.encode())])
        rows.append(("INSERT INTO entries VALUES (?, ?)", (seq, body)))
        prev = leaf.hex()
    note = Checkpoint(signer.key.name, tree.size, tree.root(tree.size)).signed_by(signer)
    sql(path, "DELETE FROM entries", *rows, ("UPDATE checkpoint SET note = ?", (str(note),)))
