"""Go's sumdb/note and sumdb/tlog accept our checkpoints and proofs."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

DEBIAN_GOPATH = Path("/usr/share/gocode")


def test_go_accepts_every_receipt_and_refuses_a_changed_one(owner, tmp_path):
    if not (shutil.which("go") and (DEBIAN_GOPATH / "src/golang.org/x/mod").exists()):
        pytest.skip("install golang-go and golang-golang-x-mod-dev to compare with Go")
    env = {"GO111MODULE": "off", "GOPATH": str(DEBIAN_GOPATH), "GOCACHE": str(tmp_path / "cache")}
    source, checker = Path(__file__).with_name("check_with_go.go"), tmp_path / "checker"
    subprocess.run(["go", "build", "-o", checker, source], env=os.environ | env, check=True)

    def go(receipt):
        return subprocess.run([checker, owner.key], input=receipt, capture_output=True)

    owner.play_honestly(3, matches=15)
    for seq in owner.book.entries()["seq"]:
        receipt = bytes(owner.book.receipt(seq))
        assert go(receipt).stdout == b"4 1\n"
    assert go(receipt.replace(b"1x2 home", b"1x2 away")).returncode == 1
