import json
from base64 import b64decode

import pytest
from format.second_verifier_notes import PRIME, SMALL_ORDER_Y

from ledger.errors import InputError, VerificationError
from ledger.log.merkle import check_inclusion, leaf_hash
from ledger.log.notes import WITNESS_KEY, Checkpoint, Note, Signature, Signer, VerifierKey
from support.authority import openssl

OWNER = Signer("example.org/tips", bytes(range(32)))
WITNESS = Signer("example.org/witness", bytes(range(1, 33)), WITNESS_KEY)
CHECKPOINT = Checkpoint("example.org/tips", 12, bytes(32))
NOTE = CHECKPOINT.signed_by(OWNER)
RAW = str(NOTE).encode()
ROOT = "A" * 43 + "="


@pytest.fixture(scope="module")
def vectors(shared):
    return {case["name"]: case for case in json.loads((shared / "vectors/notes.json").read_bytes())}


def test_real_notes_and_their_cosignatures_verify(vectors):
    cosignatures = 0
    for case in vectors.values():
        note, log_key = Note.parse(case["note"].encode()), VerifierKey.parse(case["log_vkey"])
        note.check(log_key)
        assert str(note) == case["note"]
        known = [log_key]
        for expected in case["cosignatures"]:
            key = VerifierKey.parse(expected["vkey"], WITNESS_KEY)
            (line,) = filter(key.made, note.signatures)
            assert key.check_cosignature(note.text, line) == expected["time"]
            with pytest.raises(VerificationError, match="is false"):
                key.check_cosignature(note.text + "extension\n", line)
            known.append(key)
            cosignatures += 1
        unknown = [line for line in note.signatures if not any(key.made(line) for key in known)]
        assert len(unknown) == case["unknown_signature_lines"]
    assert (len(vectors), cosignatures) == (6, 14)


def test_a_real_origin_may_hold_spaces(vectors):
    checkpoint = Checkpoint.parse(Note.parse(vectors["sumdb-6476701"]["note"].encode()).text)
    assert (checkpoint.origin, checkpoint.size) == ("go.sum database tree", 6476701)


def test_a_real_inclusion_proof_leads_to_its_signed_root(vectors):
    case = vectors["rekor-staging"]
    head, _, note = case["tlog_proof"].partition("\n\n")
    _, index, *proof = head.split("\n")
    checkpoint = Checkpoint.parse(Note.parse(note.encode()).text)
    assert (index, checkpoint.size) == ("index 4026478", 4026479)
    leaf = leaf_hash(b64decode(case["leaf_base64"]))
    check_inclusion(leaf, 4026478, checkpoint.size, list(map(b64decode, proof)), checkpoint.root)


@pytest.mark.parametrize(
    ("signer", "signature", "message"),
    [
        (OWNER, NOTE.signatures[0], f"example.org/tips\n12\n{ROOT}\n"),
        (
            WITNESS,
            WITNESS.cosign(NOTE.text, 1_800_000_000),
            f"cosignature/v1\ntime 1800000000\nexample.org/tips\n12\n{ROOT}\n",
        ),
    ],
    ids=["signature", "cosignature"],
)
def test_openssl_accepts_what_we_sign(tmp_path, signer, signature, message):
    ed25519_header = bytes.fromhex("302a300506032b6570032100")  # RFC 8410, 4.
    (tmp_path / "key").write_bytes(ed25519_header + signer.key.public)
    (tmp_path / "signature").write_bytes(signature.blob[-64:])
    (tmp_path / "message").write_bytes(message.encode())
    command = "pkeyutl -verify -pubin -keyform DER -inkey key -rawin -in message -sigfile signature"
    assert b"Verified Successfully" in openssl(tmp_path, *command.split())


def test_no_changed_bit_of_a_note_goes_unnoticed():
    Note.parse(RAW).check(OWNER.key)
    for at in range(len(RAW)):
        for bit in range(8):
            with pytest.raises(VerificationError):
                Note.parse(RAW[:at] + bytes([RAW[at] ^ 1 << bit]) + RAW[at + 1 :]).check(OWNER.key)


def test_another_key_of_the_same_name_does_not_count():
    with pytest.raises(VerificationError, match="not signed by"):
        CHECKPOINT.signed_by(Signer.generate(OWNER.key.name)).check(OWNER.key)


def test_a_false_signature_beside_a_true_one_rejects_the_note():
    with pytest.raises(VerificationError, match="is false"):
        Note(NOTE.text, (*NOTE.signatures, OWNER.sign("other\n"))).check(OWNER.key)


def test_sixteen_large_unknown_signatures_are_skipped():
    unknown = [Signature(f"witness{number}", bytes(5000)) for number in range(16)]
    Note.parse(str(Note(NOTE.text, (*unknown, *NOTE.signatures))).encode()).check(OWNER.key)


@pytest.mark.parametrize("y", [*SMALL_ORDER_Y, PRIME, PRIME + 1])
@pytest.mark.parametrize("sign", [0, 2**255])
def test_a_key_that_anybody_can_sign_under_is_refused(y, sign):
    weak = VerifierKey("example.org/tips", 1, (y + sign).to_bytes(32, "little"))
    with pytest.raises(InputError, match="public key"):
        VerifierKey.parse(str(weak))


def test_a_cosignature_cannot_be_given_another_key_id():
    line = WITNESS.cosign(NOTE.text, 1_800_000_000)
    with pytest.raises(VerificationError, match="not under the key"):
        WITNESS.key.check_cosignature(NOTE.text, Signature(line.name, bytes(4) + line.blob[4:]))


def test_a_cosignature_cannot_be_given_another_time():
    line = WITNESS.cosign(NOTE.text, 1_800_000_000)
    earlier = Signature(line.name, line.blob[:4] + (1_700_000_000).to_bytes(8) + line.blob[12:])
    with pytest.raises(VerificationError, match="is false"):
        WITNESS.key.check_cosignature(NOTE.text, earlier)


@pytest.mark.parametrize("time", [0, 253_402_300_800, 2**63])
def test_a_cosignature_with_an_impossible_time_is_refused(time):
    with pytest.raises(VerificationError, match="impossible time"):
        WITNESS.key.check_cosignature(NOTE.text, WITNESS.cosign(NOTE.text, time))


@pytest.mark.parametrize(
    "raw",
    [
        pytest.param(b"", id="empty"),
        pytest.param(NOTE.text.encode() + b"\n", id="unsigned"),
        pytest.param(RAW[:-1], id="no last newline"),
        pytest.param(RAW + b"\n", id="empty last line"),
        pytest.param(RAW.replace(b"\n", b"\r\n"), id="carriage returns"),
        pytest.param(b"\xff" + RAW, id="not UTF-8"),
        pytest.param(RAW.replace("—".encode(), b"-"), id="hyphen"),
        pytest.param(str(Note(NOTE.text, NOTE.signatures * 101)).encode(), id="101 signatures"),
    ],
)
def test_malformed_notes_are_refused(raw):
    with pytest.raises(VerificationError):
        Note.parse(raw)


@pytest.mark.parametrize(
    "text",
    [
        f"\n12\n{ROOT}\n",
        f"log\n012\n{ROOT}\n",
        f"log\n-1\n{ROOT}\n",
        f"log\n١٢\n{ROOT}\n",
        f"log\n{'9' * 30}\n{ROOT}\n",
        f"log\n12\n{ROOT}",
        f"log\n12\n{ROOT}\n\nextension\n",
        "log\n12\nAAAA\n",
    ],
)
def test_malformed_checkpoints_are_refused(text):
    with pytest.raises(VerificationError):
        Checkpoint.parse(text)


def test_extension_lines_are_legal():
    assert Checkpoint.parse(CHECKPOINT.text + "extension\n") == CHECKPOINT


@pytest.mark.parametrize(
    "vkey",
    ["", "name", str(OWNER.key)[:-4], str(OWNER.key).replace("tips", "taps"), str(WITNESS.key)],
)
def test_a_damaged_key_or_one_of_another_type_is_refused(vkey):
    with pytest.raises(InputError, match="not a ledger's public key"):
        VerifierKey.parse(vkey)
