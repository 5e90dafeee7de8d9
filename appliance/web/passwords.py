"""Argon2id, for the console's accounts."""

import unicodedata
from functools import cache
from threading import Lock

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from appliance.errors import HandgateError

LENGTHS = range(12, 201)
LEAST_VARIETY = 6

_hasher = PasswordHasher(parallelism=1)  # 64 MB and three passes, on one core
_one_at_a_time = Lock()


def hashed(name: str, password: str) -> str:
    if len(password) not in LENGTHS:
        raise HandgateError(f"a password has {LENGTHS[0]} to {LENGTHS[-1]} characters")
    rest = password.casefold()
    for obvious in (name.casefold(), "password", "handgate", "123456789", "qwertyuiop"):
        rest = rest.replace(obvious, "")
    if len({*rest}) < LEAST_VARIETY:
        raise HandgateError("that password is too easy to guess: try three or four odd words")
    with _one_at_a_time:
        return _hasher.hash(_normal(password))


def is_right(password_hash: str | None, password: str) -> bool:
    """With no hash it takes as long, so that the time does not say which names exist."""
    with _one_at_a_time:
        try:
            return _hasher.verify(password_hash or _decoy(), _normal(password)) and bool(
                password_hash
            )
        except (VerificationError, InvalidHashError):
            return False


@cache
def _decoy() -> str:
    return _hasher.hash("")


def _normal(password: str) -> str:
    """An accent is the same, however a keyboard spells it."""
    return unicodedata.normalize("NFKC", password)
