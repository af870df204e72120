"""A published folder or URL as a record, and the comparison of its figures."""

import gzip
import json
import re

import numpy as np
import pytest

from ledger import AnchorSettings, Ledger, Trust, UnavailableError, verify
from ledger.log.notes import WITNESS_KEY, Signer
from ledger.record import published
from ledger.record.published import published_checkpoint
from ledger.record.published_check import page_differences
from ledger.record.published_figures import front_page_figures
from ledger.record.scorecard import score_track
from ledger.record.verification import trusted_track
from ledger.site.publishing import publish
from support.cli import ok, prekick
from support.loopback import serving
from support.seasons import KICKOFF, gameweek, home_bets
from support.witness import running_witness

AS_OF = "--as-of", "2025-07-01"


def edit_figures(site, change):
    figures = json.loads((site / "figures.json").read_text())
    change(figures)
    (site / "figures.json").write_text(json.dumps(figures))


def test_a_folder_and_its_url_give_the_answers_of_the_ledger_file(varied, serve, tmp_path):
    url = serve(varied.site)
    scores, checked = (ok(command, varied.book.path, *AS_OF) for command in ("score", "verify"))
    assert str(published_checkpoint(url.rstrip("/"))) == varied.book.checkpoint()
    for number, place in enumerate((varied.site, url + "index.html#check")):
        assert ok("score", place, *AS_OF) == scores
        found = ok("verify", place, *AS_OF)
        for key in ("ok", "entries", "evidence", "problems", "not_proved"):
            assert found[key] == checked[key]
        assert found["site"]["differences"] == []
        assert str(published_checkpoint(place)) == varied.book.checkpoint()
        ok("restore", place, "--ledger", tmp_path / f"{number}.db")
        assert ok("verify", tmp_path / f"{number}.db", *AS_OF) == checked


def test_a_place_with_nothing_published(tmp_path, serve):
    with serving(lambda exchange: exchange.reply(200, b"<!DOCTYPE html><p>Hello")) as catch_all:
        for place in (tmp_path, tmp_path / "absent", serve(tmp_path), catch_all):
            assert published_checkpoint(place) is None
            assert prekick("verify", place).code == 2
    broken = serving(lambda exchange: exchange.reply(503))
    with broken as url, pytest.raises(UnavailableError, match="503"):
        published_checkpoint(url)


@pytest.mark.parametrize(
    "damage",
    [
        lambda chunk: chunk.replace(b'"odds":"3"', b'"odds":"4"', 1),
        lambda chunk: chunk[:-1],
        lambda chunk: chunk + b"\n",
        lambda chunk: chunk + chunk.splitlines(keepends=True)[-1],
        lambda chunk: chunk.partition(b"\n")[2],
        lambda chunk: b"",
    ],
)
def test_a_damaged_chunk_fails(site_copy, damage):
    path = max((site_copy / "entries").iterdir())
    path.write_bytes(damage(path.read_bytes()))
    assert ok("verify", site_copy, code=1)["problems"][0]["seq"] >= 1024
    path.unlink()
    assert prekick("score", site_copy).code == 1


def test_the_sites_trust_never_becomes_the_readers(varied):
    found = ok("verify", varied.site)
    assert found["site"]["matches"]
    assert found["evidence"]["timestamped"] == 0
    assert 'sharp is "unproven". The site\'s give "evidence of an edge"' in found["notices"][-1]
    assert verify(varied.site, varied.trust).site.other_verdicts == []


def sharp(figures):
    return next(model for model in figures["models"] if model["model"] == "sharp")


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda f: sharp(f)["bets"]["roi"].update(value=0.9), "bets.roi.value is stated as 0.9"),
        (lambda f: f["models"].pop(0), "lists 7 models, and the record has 8"),
        (lambda f: f["trust"].update(timestamp_roots=""), "DIFFER"),
        (lambda f: f.update(as_of="2025-05-25T00:00:00Z"), "DIFFER"),
        (lambda f: f.update(as_of="0001-01-01T00:00:00+05:00"), "not valid"),
        (lambda f: f.update(checkpoint="other"), "another checkpoint"),
        (lambda f: f.clear(), "not valid"),
    ],
)
def test_verify_says_when_the_stated_figures_differ(site_copy, change, said):
    edit_figures(site_copy, change)
    ran = prekick("verify", site_copy)
    assert said in ran.out
    assert "are those that its entries give" not in ran.out


@pytest.mark.parametrize(
    ("true", "false", "said"),
    [
        (
            ">not distinguishable from noise<",
            ">evidence of an edge<",
            "shows 'evidence of an edge'",
        ),
        ('/ROI">+', '/ROI">+1', "shows '+1"),
        ('data-figure="0/', 'data-gone="0/', "leaves out"),
        (">2 variants tried", ">1 variant tried", "shows '1 variant tried"),
        ("runs on a simulated clock", "is real", "shows 'This ledger is real"),
    ],
)
def test_verify_says_when_the_front_page_was_edited(site_copy, true, false, said):
    page = site_copy / "index.html"
    page.write_text(page.read_text("utf-8").replace(true, false), "utf-8")
    check = verify(site_copy).site
    assert not check.matches
    assert said in check.differences[0]


def test_no_figure_can_lose_its_mark_or_move_to_another_model(varied):
    track = trusted_track(varied.book.path, varied.trust)
    figures = front_page_figures(score_track(track), track.gathered.trials)
    page = (varied.site / "index.html").read_text("utf-8")

    def differences(text):
        return list(page_differences(text.encode(), figures))

    assert differences(page) == []
    marks = list(re.finditer(r'<span data-figure="([^"]+)">[^<]*</span>', page))
    assert len(marks) == page.count("data-figure") > 50
    for mark in marks:
        (said,) = differences(f"{page[: mark.start()]}<span>999</span>{page[mark.end() :]}")
        assert f"leaves out {mark[1]}" in said
    one, other = [mark[0] for mark in marks if mark[1].endswith("/model")][:2]
    swapped = other.join(part.replace(other, one) for part in page.split(one))
    assert "another order" in differences(swapped)[0]


def test_nothing_that_a_site_names_is_opened(site_copy, varied, serve, tmp_path):
    asked = []
    elsewhere, witness = serve(tmp_path, asked), Signer.generate("w.invalid", WITNESS_KEY).key
    (root,) = varied.trust.timestamp_roots
    for stated, matches in [
        ({"against": [{"name": elsewhere + "results.csv", "sha256": "0" * 64}]}, True),
        ({"witnesses": [f"{witness}={elsewhere}"]}, False),
        ({"witnesses": [], "timestamp_roots": str(root)}, False),
    ]:
        edit_figures(site_copy, lambda figures, stated=stated: figures["trust"].update(stated))
        found = verify(site_copy)
        assert (found.ok, found.site.matches) == (True, matches)
    assert asked == []


def test_figures_from_the_owners_results_file_need_the_same_file(book, clock, tmp_path):
    week = gameweek(np.random.default_rng(1), 10)
    book.record(home_bets(week, odds=2.1))
    clock.advance(days=1)
    book.settle(week.drop(columns=["odds_home", "odds_draw", "odds_away"]))
    week.to_csv(tmp_path / "prices.csv", index=False)
    publish(book.path, tmp_path / "site", Trust(against=[tmp_path / "prices.csv"]))
    assert "'prices.csv': give the same" in verify(tmp_path / "site").site.differences[0]
    (tmp_path / "prices.csv").rename(tmp_path / "copy.csv")
    assert verify(tmp_path / "site", Trust(against=[tmp_path / "copy.csv"])).site.matches


def test_a_witnessed_site_states_the_witnesss_key_and_is_recomputed_under_it(clock, tmp_path):
    book = Ledger(tmp_path / "ledger.db", clock=clock)
    with running_witness(tmp_path / "witness", "w.invalid", clock) as seen:
        named = f"{seen.key}={seen.url}"
        book.init("test.invalid/tips", anchors=AnchorSettings(True, witnesses=[named]))
        seen.allow(book.key)
        assert book.bet("Hull v Leeds", "home", odds=2, kickoff=KICKOFF).anchored
        ok("publish", tmp_path / "site", "--ledger", book.path, "--witness", named)
    figures = json.loads((tmp_path / "site/figures.json").read_text())
    assert figures["trust"]["witnesses"] == [str(seen.key)]
    assert figures["models"][0]["evidence"]["witnessed"] == 1
    found = verify(tmp_path / "site")
    assert (found.site.matches, found.evidence["witnessed"]) == (True, 0)


def endless(exchange):
    exchange.send_response(200)
    exchange.end_headers()
    while not exchange.closing.is_set():
        exchange.wfile.write(b"x" * 65_536)


def silent(exchange):
    exchange.closing.wait()


def inflating(exchange):
    exchange.reply(200, gzip.compress(bytes(2 << 20)), {"Content-Encoding": "gzip"})


@pytest.mark.parametrize("path", ["/checkpoint", "/entries"])
@pytest.mark.parametrize(
    ("answer", "said"), [(endless, "larger than"), (inflating, "larger than"), (silent, "within")]
)
def test_an_endless_or_oversized_answer_is_refused(book, monkeypatch, path, answer, said):
    if answer is silent:
        seconds = "CHECKPOINT_SECONDS" if path == "/checkpoint" else "FILE_SECONDS"
        monkeypatch.setattr(published, seconds, 0.2)
    note = book.checkpoint().encode()
    with serving(lambda e: answer(e) if e.path.startswith(path) else e.reply(200, note)) as url:
        ran = prekick("verify", url)
    assert (ran.code, said in ran.err) == (4, True)


def test_a_record_that_is_too_long_is_refused(book, varied, serve, tmp_path, monkeypatch):
    asked = []
    (tmp_path / "checkpoint").write_text(book.checkpoint().replace("\n1\n", f"\n{10**17}\n"))
    assert "more than 5,000,000 entries" in prekick("verify", serve(tmp_path, asked)).err
    assert asked == ["checkpoint"]
    monkeypatch.setattr(published, "MAX_REMOTE_BYTES", 1000)
    assert "more than 1,000 bytes" in prekick("verify", serve(varied.site)).err


def test_a_redirect_to_another_server_is_not_followed(varied, serve):
    asked = []
    other = serve(varied.site, asked)
    with serving(lambda e: e.reply(302, headers={"Location": other + e.path[1:]})) as url:
        ran = prekick("verify", url)
    assert (ran.code, "redirects to" in ran.err, asked) == (4, True, [])
