"""Comparing what a site says with what its own entries give.

The site's settings serve this comparison alone. They never reach the reader's grades or verdicts.
"""

import math
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from html.parser import HTMLParser
from importlib.metadata import version
from typing import Any

import msgspec
from msgspec import Struct, structs

from ledger.errors import InputError, UnavailableError, VerificationError
from ledger.log.notes import WITNESS_KEY, VerifierKey
from ledger.record.published import FIGURES, FRONT_PAGE, Place, read_published
from ledger.record.published_figures import StatedTrust, Statement, front_page_figures, sources_used
from ledger.record.scorecard import score_track
from ledger.record.scores import Scorecard
from ledger.record.terms import check_time
from ledger.record.track import TrackRecord
from ledger.record.trust import Trust
from ledger.record.verification import Verification, describe
from ledger.record.wording import local_time, plural

MAX_FIGURES_BYTES = 32 << 20
MAX_PAGE_BYTES = 8 << 20
_MOST_LISTED = 50
_MOST_TRUSTED = 32
# Sums come out a little differently on other processors and library versions.
_TOLERANCE = 1e-6


class SiteCheck(Struct, kw_only=True):
    matches: bool = False
    """Whether figures.json and the front page give what is recomputed under their settings."""
    differences: list[str] = []
    as_of: datetime | None = None
    trust: StatedTrust | None = None
    other_verdicts: list[str] = []
    """Where the reader's own settings and clock give another verdict than the site's."""


class SiteVerification(Verification, kw_only=True):
    site: SiteCheck | None = None
    """Present for a published folder or URL whose record verifies."""


class _Stated(Statement, kw_only=True):
    models: list[dict[str, Any]]
    """Left as JSON, in which an infinite log loss is null."""


def describe_site(place: Place, track: TrackRecord) -> Verification:
    """Add the site's figures to the report. They are unsigned, so they do not decide `ok`."""
    found = describe(track)
    if not found.ok:
        return found
    check = _check(place, track)
    if check.matches and check.as_of:
        found.proved.append(
            f"The figures in the site's {FIGURES} and front page are those that its entries give "
            f"at its stated time, {local_time(check.as_of)}, under its stated trust settings. "
            "Its charts, badges and other pages were not compared."
        )
    else:
        more = f" And {len(check.differences) - 3:,} more." if check.differences[3:] else ""
        found.notices.append(
            "The site's figures DIFFER from those recomputed from its entries, or cannot be "
            f"compared. Go by `prekick score`. {' '.join(check.differences[:3])}{more}"
        )
    found.notices += check.other_verdicts
    check.differences = check.differences[:_MOST_LISTED]
    return SiteVerification(**structs.asdict(found), site=check)


def _check(place: Place, track: TrackRecord) -> SiteCheck:
    try:
        raw = read_published(place, FIGURES, MAX_FIGURES_BYTES)
        if raw is None:
            return SiteCheck(differences=[f"It has no {FIGURES}."])
        stated = msgspec.json.decode(raw, type=_Stated)
        if stated.checkpoint != track.log.checkpoint.text:
            why = "a publish was cut short or is under way, or a cache is stale"
            return SiteCheck(differences=[f"They are of another checkpoint: {why}."])
        same_sources = _digests(stated.trust) == {source.sha256 for source in sources_used(track)}
        theirs = score_track(_as_stated(track, stated, same_sources))
        page = read_published(place, FRONT_PAGE, MAX_PAGE_BYTES) or b""
    except (msgspec.DecodeError, UnicodeError, RecursionError, InputError, VerificationError):
        return SiteCheck(differences=[f"Its {FIGURES} or its front page is not valid."])
    except UnavailableError as error:
        return SiteCheck(differences=[str(error)])

    recomputed = msgspec.json.decode(msgspec.json.encode(theirs.models))
    differences = [
        *_json_differences(stated.models, recomputed),
        *page_differences(page, front_page_figures(theirs, track.gathered.trials)),
    ]
    if differences and stated.trust.against and not same_sources:
        names = ", ".join(repr(source.name[:100]) for source in stated.trust.against[:10])
        differences.insert(0, f"It says that it used {names}: give the same files with --against.")
    if differences and stated.prekick != version("prekick"):
        differences.append(f"It says that prekick {stated.prekick[:20]!r} wrote it.")
    return SiteCheck(
        matches=not differences,
        differences=differences,
        as_of=stated.as_of,
        trust=stated.trust,
        other_verdicts=list(_other_verdicts(theirs, score_track(track))),
    )


def _digests(trust: StatedTrust) -> set[str]:
    return {source.sha256 for source in trust.against}


def _as_stated(track: TrackRecord, stated: Statement, same_sources: bool) -> TrackRecord:
    """Judge under the site's settings. Only the reader's own sources are ever opened."""
    check_time(stated.as_of)
    # A bare key, so that no address can ride along with it.
    witnesses = [str(VerifierKey.parse(key, WITNESS_KEY)) for key in stated.trust.witnesses]
    roots = []
    if stated.trust.timestamp_roots:
        from ledger.log.timestamps import load_roots

        roots = load_roots(stated.trust.timestamp_roots.encode())
    if max(len(roots), len(witnesses)) > _MOST_TRUSTED:
        raise InputError("It names too many roots or witnesses.")
    trust = Trust(
        witnesses=witnesses,
        against=track.trust.against if same_sources else (),
        read=track.trust.read,
        as_of=stated.as_of,
    )
    return TrackRecord(track.log, track.gathered, trust, roots)


def _json_differences(stated: list[Any], recomputed: list[Any]) -> Iterator[str]:
    if len(stated) != len(recomputed):
        yield f"It lists {plural(len(stated), 'model')}, and the record has {len(recomputed):,}."
        return
    for theirs, ours in zip(stated, recomputed, strict=True):
        for path, said, found in _unequal(theirs, ours, ""):
            yield f"{ours['model']}: {path[1:]} is stated as {said!r:.80}, and is {found!r:.80}."


def _unequal(said: object, found: object, path: str) -> Iterator[tuple[str, object, object]]:
    if isinstance(said, dict) and isinstance(found, dict):
        for name in found | said:
            yield from _unequal(said.get(name), found.get(name), f"{path}.{name:.40}")
    elif isinstance(said, list) and isinstance(found, list) and len(said) == len(found):
        for index, pair in enumerate(zip(said, found, strict=True)):
            yield from _unequal(pair[0], pair[1], f"{path}.{index}")
    elif isinstance(said, float) and isinstance(found, float):
        if not math.isclose(said, found, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE**2):
            yield path, said, found
    elif said != found:
        yield path, said, found


class _MarkedText(HTMLParser):
    """Collects the text of each <span data-figure="NAME">."""

    def __init__(self) -> None:
        super().__init__()
        self.found: list[tuple[str, list[str]]] = []
        self._depth = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._depth:
            self._depth += tag == "span"
        elif tag == "span" and (name := dict(attrs).get("data-figure")):
            self.found.append((name, []))
            self._depth = 1

    def handle_endtag(self, tag: str) -> None:
        self._depth -= bool(self._depth) and tag == "span"

    def handle_data(self, data: str) -> None:
        if self._depth:
            self.found[-1][1].append(data)


def page_differences(page: bytes, figures: list[tuple[str, str]]) -> Iterator[str]:
    """A true figure misleads too, if it stands under another model's name."""
    parser, expected = _MarkedText(), dict(figures)
    try:
        parser.feed(page.decode(errors="replace"))
    except AssertionError:  # How the parser refuses a malformed declaration.
        parser.found = []
    for name, parts in parser.found:
        text, true = _plain("".join(parts)), _plain(expected.get(name, "nothing"))
        if text != true:
            yield f"The front page shows {text!r:.80} where the entries give {true!r:.80}."
    required, shown = [name for name, _ in figures], [name for name, _ in parser.found]
    missing = Counter(required) - Counter(shown)
    yield from (f"The front page leaves out {name}, {expected[name]!r:.80}." for name in missing)
    if shown != required and not missing:
        yield "The front page repeats its figures, or shows them in another order."


def _plain(text: str) -> str:
    return " ".join(text.replace("−", "-").split())


def _other_verdicts(theirs: Scorecard, ours: Scorecard) -> Iterator[str]:
    for stated, own in zip(theirs.models, ours.models, strict=True):
        if stated.verdict != own.verdict:
            yield (
                f"Under your own settings and clock, the verdict on {own.model} is "
                f'"{own.judgement.headline}". The site\'s give "{stated.judgement.headline}".'
            )
