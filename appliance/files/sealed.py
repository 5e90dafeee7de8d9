"""A file encrypted with a passphrase, a block at a time: scrypt, then Cobblestone-256."""

import os
import unicodedata
from functools import partial
from typing import IO

from cryptography.cobblestone import Cobblestone256Decryptor, Cobblestone256Encryptor
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from appliance.errors import NEWER, HandgateError, NewerError

KIND, VERSION = b"handgate backup ", b"1\n"
SALT_BYTES, BLOCK_BYTES = 16, 1 << 20
LEAST_CHARACTERS = 12
WORK = 1 << 17  # 128 MB, which a 1 GB Pi can spare


def sealing_key(passphrase: str) -> bytes:
    """A salt and the key that goes with it. It can be kept in the passphrase's place."""
    if len(passphrase) < LEAST_CHARACTERS:
        raise HandgateError(f"a passphrase needs at least {LEAST_CHARACTERS} characters")
    salt = os.urandom(SALT_BYTES)
    return salt + _key(passphrase, salt)


def seal(plain: IO[bytes], sealed: IO[bytes], key: bytes) -> None:
    sealed.write(KIND + VERSION + key[:SALT_BYTES])
    _pour(plain, Cobblestone256Encryptor(key[SALT_BYTES:], KIND + VERSION), sealed)


def unseal(sealed: IO[bytes], plain: IO[bytes], passphrase: str) -> None:
    if sealed.read(len(KIND)) != KIND:
        raise HandgateError(f"{sealed.name} is not a Handgate backup")
    if sealed.read(len(VERSION)) != VERSION:
        raise NewerError(f"{sealed.name} {NEWER}")
    key = _key(passphrase, sealed.read(SALT_BYTES))
    try:
        _pour(sealed, Cobblestone256Decryptor(key, KIND + VERSION), plain)
    except InvalidTag as error:
        cause = (
            "is damaged or cut short" if plain.tell() else "has another passphrase, or is damaged"
        )
        raise HandgateError(f"{sealed.name} {cause}") from error


def _pour(
    source: IO[bytes], cipher: Cobblestone256Encryptor | Cobblestone256Decryptor, sink: IO[bytes]
) -> None:
    for block in iter(partial(source.read, BLOCK_BYTES), b""):
        sink.write(cipher.update(block))
    sink.write(cipher.finalize())


def _key(passphrase: str, salt: bytes) -> bytes:
    """An accent is the same, however a keyboard spells it."""
    return Scrypt(salt, 32, WORK, 8, 1).derive(unicodedata.normalize("NFKC", passphrase).encode())
