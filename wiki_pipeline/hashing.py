"""Fingerprints and ids."""

import hashlib

import msgspec

_encoder = msgspec.msgpack.Encoder(order="deterministic")


def hash_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def fingerprint(*parts: object) -> str:
    """A hash of plain values and structs that is the same in every process."""
    return hash_bytes(_encoder.encode(parts))


def make_id(prefix: str, *parts: object) -> str:
    return f"{prefix}_{fingerprint(*parts)[:16]}"
