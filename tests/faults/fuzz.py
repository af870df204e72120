"""Fuzz one parser with atheris: python tests/faults/fuzz.py TARGET SECONDS (or `make fuzz`)."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parents[1]))
with atheris.instrument_imports(include=["ledger"]):
    from support import fuzzing

name, seconds = sys.argv[1:]
target = fuzzing.TARGETS[name]
with tempfile.TemporaryDirectory() as corpus:
    for number, seed in enumerate(fuzzing.seeds(target)):
        Path(corpus, str(number)).write_bytes(seed)
    options = [f"-max_total_time={seconds}", "-verbosity=0", "-print_final_stats=1"]
    atheris.Setup([sys.argv[0], corpus, *options], partial(fuzzing.feed, target))
    atheris.Fuzz()
