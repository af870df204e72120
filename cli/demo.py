"""The `demo` command."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument

from ledger.jobs.demo import Demo, run_demo

from .options import Json
from .output import emit, harmless, say
from .scorecard import show_verdict
from .verifying import show_notices, show_verification


def demo(
    folder: Annotated[Path, Argument(metavar="[FOLDER]", help="Where its files go.")] = Path(
        "prekick-demo"
    ),
    as_json: Json = False,
) -> None:
    """See it all work, offline, on a league of invented clubs."""
    emit(run_demo(folder), as_json, _show)


def _show(shown: Demo) -> None:
    show_notices(shown.scores)
    say(shown.story)
    for score in shown.scores.models:
        say()
        show_verdict(score)
    say()
    say(shown.moral)
    say()
    say(shown.edit, bold=True)
    show_verification(shown.edited)
    say()
    say("Look around:", bold=True)
    for command in shown.next_steps:
        print(f"  {harmless(command)}")
    say()
    say(f"The record is published as a site: open {Path(shown.site, 'index.html')}", bold=True)
    say("To use its check button, serve it and visit http://localhost:8000:")
    print(
        harmless(f"  python3 -m http.server --bind 127.0.0.1 --directory {shlex.quote(shown.site)}")
    )
