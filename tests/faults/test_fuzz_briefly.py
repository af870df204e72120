"""The fuzz targets under seeded random damage. `make fuzz` guides it by coverage instead."""

import random

import pytest

from support import fuzzing


def damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        start, other = (rng.randrange(len(data) + 1) for _ in range(2))
        replacement = rng.choice([b"", rng.randbytes(1), b"9", b"9" * 30, data[other : other + 9]])
        data[start : start + rng.randrange(3)] = replacement
    return bytes(data)


@pytest.mark.parametrize("target", fuzzing.TARGETS.values(), ids=fuzzing.TARGETS)
def test_only_our_own_errors_come_out(target):
    rng, seeds = random.Random(1), fuzzing.seeds(target)
    target(seeds[0])
    for _ in range(400):
        fuzzing.feed(target, damaged(rng.choice(seeds), rng))
