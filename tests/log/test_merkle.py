import json
from base64 import b64decode
from functools import cache
from hashlib import sha256

import pytest

from ledger.errors import VerificationError
from ledger.log.merkle import (
    EMPTY_ROOT,
    MemoryTree,
    Tree,
    check_consistency,
    check_inclusion,
    leaf_hash,
)

LARGEST = 70
LEAVES = tuple(sha256(b"\x00entry %d" % number).digest() for number in range(LARGEST))


def left_size(leaves):
    return max(2**power for power in range(20) if 2**power < len(leaves))


@cache
def naive_root(leaves):
    """MTH, PATH and SUBPROOF follow RFC 6962, 2.1, and share no code with the tree."""
    if len(leaves) == 1:
        return leaves[0]
    k = left_size(leaves)
    return sha256(b"\x01" + naive_root(leaves[:k]) + naive_root(leaves[k:])).digest()


def naive_path(index, leaves):
    if len(leaves) == 1:
        return []
    k = left_size(leaves)
    if index < k:
        return [*naive_path(index, leaves[:k]), naive_root(leaves[k:])]
    return [*naive_path(index - k, leaves[k:]), naive_root(leaves[:k])]


def naive_subproof(old_size, leaves, whole=True):
    if old_size == len(leaves):
        return [] if whole else [naive_root(leaves)]
    k = left_size(leaves)
    if old_size <= k:
        return [*naive_subproof(old_size, leaves[:k], whole), naive_root(leaves[k:])]
    return [*naive_subproof(old_size - k, leaves[k:], False), naive_root(leaves[:k])]


def tree_of(leaves, batch=LARGEST):
    tree = MemoryTree()
    for start in range(0, len(leaves), batch):
        tree.extend(leaves[start : start + batch])
    return tree


def flipped(node):
    return bytes([node[0] ^ 1]) + node[1:]


def corruptions(proof):
    for at, node in enumerate(proof):
        yield [*proof[:at], flipped(node), *proof[at + 1 :]]
        yield [*proof[:at], *proof[at + 1 :]]
    yield [*proof, EMPTY_ROOT]
    yield [EMPTY_ROOT, *proof]


def accepts(check, *arguments):
    try:
        check(*arguments)
    except VerificationError:
        return False
    return True


@pytest.mark.parametrize("batch", [1, 7, 32, 33, LARGEST])
def test_roots_match_a_naive_tree_however_the_leaves_arrive(batch):
    tree = tree_of(LEAVES, batch)
    assert tree.size == LARGEST
    for size in range(1, LARGEST + 1):
        assert tree.root(size) == naive_root(LEAVES[:size])


def test_every_leaf_at_every_size_is_proved_and_no_corrupt_proof_passes():
    tree = tree_of(LEAVES)
    for size in range(1, LARGEST + 1):
        root = naive_root(LEAVES[:size])
        for index, leaf in enumerate(LEAVES[:size]):
            proof = tree.prove_inclusion(index, size)
            assert proof == naive_path(index, LEAVES[:size])
            check_inclusion(leaf, index, size, proof, root)
            assert not accepts(check_inclusion, flipped(leaf), index, size, proof, root)
            assert not accepts(check_inclusion, leaf, index ^ 1, size, proof, root)
            assert not accepts(check_inclusion, leaf, index, size, proof, flipped(root))
            for bad in corruptions(proof):
                assert not accepts(check_inclusion, leaf, index, size, bad, root)


def test_every_pair_of_sizes_is_proved_consistent_and_no_corrupt_proof_passes():
    tree = tree_of(LEAVES)
    for size in range(1, LARGEST + 1):
        root = naive_root(LEAVES[:size])
        for old_size in range(1, size + 1):
            old_root = naive_root(LEAVES[:old_size])
            proof = tree.prove_consistency(old_size, size)
            assert proof == naive_subproof(old_size, LEAVES[:size])
            check_consistency(old_size, old_root, size, root, proof)
            assert not accepts(check_consistency, old_size, flipped(old_root), size, root, proof)
            assert not accepts(check_consistency, old_size, old_root, size, flipped(root), proof)
            for bad in corruptions(proof):
                assert not accepts(check_consistency, old_size, old_root, size, root, bad)


def test_a_proof_reads_few_hashes_of_a_large_tree():
    leaves = [leaf_hash(b"%d" % number) for number in range(20_000)]
    kept, reads = dict(MemoryTree().grow(0, leaves)), []

    def read_leaves(start, stop):
        reads.extend(range(start, stop))
        return leaves[start:stop]

    def read_kept(subtree):
        reads.append(subtree)
        return kept[subtree]

    proof = Tree(read_leaves, read_kept).prove_inclusion(777, 19_999)
    check_inclusion(leaves[777], 777, 19_999, proof, naive_root(tuple(leaves[:19_999])))
    assert len(reads) < 200


@pytest.fixture(scope="module")
def vectors(shared):
    return json.loads((shared / "vectors/rfc6962.json").read_bytes())


def test_reference_roots(vectors):
    tree = tree_of([leaf_hash(bytes.fromhex(entry)) for entry in vectors["leaves_hex"]])
    assert [tree.root(size).hex() for size in range(9)] == vectors["roots_hex"]


@pytest.mark.parametrize(
    ("kind", "count", "check", "fields"),
    [
        ("inclusion", 98, check_inclusion, "leafHash leafIdx treeSize proof root"),
        ("consistency", 97, check_consistency, "size1 root1 size2 root2 proof"),
    ],
)
def test_reference_proofs(vectors, kind, count, check, fields):
    def decoded(value):
        if isinstance(value, str):
            return b64decode(value)
        return value if isinstance(value, int) else [decoded(node) for node in value or []]

    assert len(vectors[kind]) == count
    for case in vectors[kind]:
        arguments = [decoded(case[field]) for field in fields.split()]
        assert accepts(check, *arguments) != case["wantErr"], case["name"]
