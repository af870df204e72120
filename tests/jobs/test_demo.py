"""The demo's whole story."""

import shlex
import shutil
from pathlib import Path

import pytest

from support.cli import ok, prekick


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return ok("demo", tmp_path_factory.mktemp("demo") / "with a space")


def test_luck_looks_convincing_and_is_still_noise(demo):
    lucky, _ = demo["scores"]["models"]
    assert lucky["bets"]["roi"]["low"] > 0
    assert lucky["bets"]["p_value"] < 0.025
    assert lucky["verdict"] == "noise"
    assert f"{lucky['bets']['roi']['value']:+.1%}" in demo["moral"]


def test_skill_is_found_but_unproven_without_timestamps(demo):
    _, skilled = demo["scores"]["models"]
    assert skilled["judgement"]["e_value"] > skilled["judgement"]["threshold"]
    assert skilled["verdict"] == "unproven"


def test_the_edit_is_caught_at_the_entry_that_was_edited(demo):
    assert not demo["edited"]["ok"]
    assert f"winning bet {demo['edited']['problems'][0]['seq']} " in demo["edit"]


def test_it_ends_with_a_site_that_verifies_and_says_it_is_simulated(demo):
    found = ok("verify", demo["site"], "--key", demo["scores"]["key"])
    assert found["simulated"]
    assert found["site"]["matches"]
    front_page = Path(demo["site"], "index.html").read_text("utf-8")
    assert "simulated clock" in front_page
    assert "40 matches still to play" in front_page


def test_the_suggested_commands_run(demo):
    for command in demo["next_steps"]:
        assert prekick(*shlex.split(command)[1:]).code == 0


def test_a_second_run_replaces_only_the_demos_own_files(demo, tmp_path):
    site = shutil.copytree(Path(demo["site"]).parent, tmp_path / "again") / "site"
    (site / "notes.txt").write_text("mine")
    ran = prekick("demo", site.parent)
    assert (ran.code, str(site / "index.html") in ran.out) == (0, True)
    assert (site / "notes.txt").read_text() == "mine"
    assert ok("verify", site)["key"] != demo["scores"]["key"]


def test_a_folder_that_holds_anything_else_is_refused(tmp_path):
    (tmp_path / "ledger.db").write_text("mine")
    assert prekick("demo", tmp_path).code == 2
    assert (tmp_path / "ledger.db").read_text() == "mine"
