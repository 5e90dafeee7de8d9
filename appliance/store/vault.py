"""Encrypts each template under a key of its own, and that key under the terminal's."""

import json
import os

import numpy as np
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.keywrap import InvalidUnwrap, aes_key_unwrap, aes_key_wrap

from appliance.errors import PersonError
from appliance.geometry import scheme
from appliance.matching.template import Template
from appliance.matching.upgrades import OLDEST_VERSION, upgraded

KEY_BYTES, NONCE_BYTES = 32, 12


class Vault:
    def __init__(self, master_key: bytes) -> None:
        self._master_key = master_key

    def seal(self, template: Template, person: str) -> tuple[bytes, bytes]:
        """The wrapped key and the sealed template. It opens only as this person's."""
        hands = [template.millimetres, template.enrolled, *template.placements, *template.visits]
        plain = {
            "scheme": scheme.VERSION,
            "names": scheme.NAMES,
            "placements": len(template.placements),
            "hands": np.round(hands, 3).tolist(),
        }
        key, nonce = os.urandom(KEY_BYTES), os.urandom(NONCE_BYTES)
        sealed = AESGCM(key).encrypt(nonce, json.dumps(plain).encode(), person.encode())
        return aes_key_wrap(self._master_key, key), nonce + sealed

    def unseal(self, wrapped_key: bytes, sealed: bytes, person: str) -> Template:
        try:
            cipher = AESGCM(aes_key_unwrap(self._master_key, wrapped_key))
            text = cipher.decrypt(sealed[:NONCE_BYTES], sealed[NONCE_BYTES:], person.encode())
        except (InvalidTag, InvalidUnwrap, ValueError) as error:
            cause = "a template is damaged, or is not from this terminal's key"
            raise PersonError(cause, person) from error
        plain = json.loads(text)
        if not OLDEST_VERSION <= plain["scheme"] <= scheme.VERSION:
            raise PersonError("a template is from another version of Handgate: enrol again", person)
        millimetres, enrolled, *rest = (
            upgraded(dict(zip(plain["names"], hand, strict=True)), plain["scheme"])
            for hand in plain["hands"]
        )
        placements, visits = rest[: plain["placements"]], rest[plain["placements"] :]
        return Template(millimetres, enrolled, tuple(placements), tuple(visits))
