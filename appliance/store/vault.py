"""Encrypts each template under a key of its own, and that key under the terminal's.

Inside the seal come two bytes for the length of a header, the header as deflated JSON, and a row
of little-endian single-precision millimetres for each hand.
"""

import hmac
import json
import os
import zlib
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.hmac import HMAC
from cryptography.hazmat.primitives.keywrap import InvalidUnwrap, aes_key_unwrap, aes_key_wrap

from appliance.errors import NEWER, PersonError
from appliance.geometry import scheme
from appliance.geometry.arrays import Floats, Singles
from appliance.matching.template import Template
from appliance.matching.upgrades import OLDEST_VERSION, Upgrade

KEY_BYTES, NONCE_BYTES, DIGEST_BYTES = 32, 12, 16
DECIMALS = 3
_NUMBER = np.dtype("<f4")


class _Layout(NamedTuple):
    columns: int
    placements: int
    version: int
    upgrade: Upgrade


class Vault:
    def __init__(self, master_key: bytes) -> None:
        self._master_key = master_key
        self._layout = lru_cache(16)(_layout)  # a site's templates share a header or two
        self._keyed = HMAC(hmac.digest(master_key, b"digests", "sha256"), SHA256())
        self._pin_key = hmac.digest(master_key, b"pins", "sha256")
        self._cipher = AESGCM(hmac.digest(master_key, b"secrets", "sha256"))
        self.check = self.digest("key check", b"")

    def digest(self, purpose: str, data: bytes) -> bytes:
        """One that nobody can make or test without the master key."""
        digest = self._keyed.copy()  # keying it afresh would take longer than the rest
        digest.update(f"{purpose} ".encode() + data)
        return digest.finalize()[:DIGEST_BYTES]

    def hide(self, purpose: str, plain: bytes) -> bytes:
        nonce = os.urandom(NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, plain, purpose.encode())

    def reveal(self, purpose: str, hidden: bytes) -> bytes | None:
        """None unless it was hidden with this key, for this purpose, and has not been changed."""
        try:
            return self._cipher.decrypt(
                hidden[:NONCE_BYTES], hidden[NONCE_BYTES:], purpose.encode()
            )
        except (InvalidTag, ValueError):
            return None

    def wrap_pin(self, digest: bytes) -> bytes:
        """Always the same, so that it can be compared; and a site can carry it to another key."""
        return aes_key_wrap(self._pin_key, digest)

    def unwrap_pin(self, wrapped: bytes) -> bytes:
        try:
            return aes_key_unwrap(self._pin_key, wrapped)
        except (InvalidUnwrap, ValueError):
            return bytes(DIGEST_BYTES)  # of no PIN

    def new_key(self) -> bytes:
        return aes_key_wrap(self._master_key, os.urandom(KEY_BYTES))

    def seal(self, wrapped_key: bytes, template: Template, person: str) -> bytes:
        """It opens only as this person's."""
        hands = [template.millimetres, template.enrolled, *template.placements, *template.visits]
        header = _header(scheme.VERSION, len(template.placements))
        plain = len(header).to_bytes(2) + header + np.array(hands, _NUMBER).tobytes()
        key, nonce = aes_key_unwrap(self._master_key, wrapped_key), os.urandom(NONCE_BYTES)
        return nonce + AESGCM(key).encrypt(nonce, plain, person.encode())

    def unseal(self, wrapped_key: bytes, sealed: bytes, person: str) -> Template:
        layout, rows = self._opened(wrapped_key, sealed, person)
        millimetres, enrolled, *rest = _millimetres(layout, rows)
        placements, visits = rest[: layout.placements], rest[layout.placements :]
        return Template(millimetres, enrolled, tuple(placements), tuple(visits))

    def unseal_hand(self, wrapped_key: bytes, sealed: bytes, person: str) -> Floats:
        """The template's `millimetres` alone."""
        layout, rows = self._opened(wrapped_key, sealed, person)
        return _millimetres(layout, rows[0])

    def _opened(self, wrapped_key: bytes, sealed: bytes, person: str) -> tuple[_Layout, Singles]:
        try:
            cipher = AESGCM(aes_key_unwrap(self._master_key, wrapped_key))
            plain = cipher.decrypt(sealed[:NONCE_BYTES], sealed[NONCE_BYTES:], person.encode())
        except (InvalidTag, InvalidUnwrap, ValueError) as error:
            cause = "a template is damaged, or is not from this terminal's key"
            raise PersonError(cause, person) from error
        start = 2 + int.from_bytes(plain[:2])
        # Another format has no such header, and its plain text must not become a cached key.
        if start > len(plain) or (layout := self._layout(plain[2:start])) is None:
            raise PersonError("a template is from another version of Handgate: enrol again", person)
        if layout.version > scheme.VERSION:
            raise PersonError(f"a template {NEWER}", person)
        return layout, np.frombuffer(plain, _NUMBER, offset=start).reshape(-1, layout.columns)


@cache
def _header(version: int, placements: int) -> bytes:
    header = {"scheme": version, "names": scheme.NAMES, "placements": placements}
    return zlib.compress(json.dumps(header).encode())


def _layout(deflated: bytes) -> _Layout | None:
    try:
        header = json.loads(zlib.decompress(deflated))
    except zlib.error:
        return None
    if (version := header["scheme"]) < OLDEST_VERSION:
        return None
    names = header["names"]
    return _Layout(len(names), header["placements"], version, Upgrade(names, version))


def _millimetres(layout: _Layout, rows: Singles) -> Floats:
    return layout.upgrade(rows.astype(float).round(DECIMALS))
