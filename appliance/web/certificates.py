"""The console's TLS key and certificate, kept in one file so that they change together."""

import ipaddress
import re
import socket
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from appliance.errors import HandgateError

LIFE = timedelta(820)  # Apple's browsers refuse one of over 825 days
_PEM = serialization.Encoding.PEM


def self_signed(more_names: Sequence[str]) -> bytes:
    host, now = socket.gethostname(), datetime.now(UTC)
    names = dict.fromkeys([*more_names, host, f"{host}.local", "localhost", "127.0.0.1", "::1"])
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, f"Handgate {host}"[:64])])
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(1))
        .not_valid_after(now + LIFE)
        .add_extension(x509.SubjectAlternativeName(map(_name, names)), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([x509.OID_SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    form = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return key.private_bytes(_PEM, *form) + certificate.public_bytes(_PEM)


def joined(key: bytes, certificates: bytes) -> bytes:
    try:
        public = serialization.load_pem_private_key(key, None).public_key()
        if x509.load_pem_x509_certificate(certificates).public_key() != public:
            raise HandgateError("that key is not the first certificate's")
    except (ValueError, TypeError, UnsupportedAlgorithm) as error:
        raise HandgateError("give a certificate, and a key with no password, as PEM") from error
    return key + b"\n" + certificates


def is_usable(path: Path) -> bool:
    """For a month yet."""
    try:
        joined(pem := path.read_bytes(), pem)
    except (HandgateError, FileNotFoundError):
        return False
    return x509.load_pem_x509_certificate(pem).not_valid_after_utc > datetime.now(UTC) + timedelta(
        30
    )


def described(pem: bytes) -> str:
    certificate = x509.load_pem_x509_certificate(pem)
    fingerprint = certificate.fingerprint(hashes.SHA256()).hex(":").upper()
    return f"It lasts until {certificate.not_valid_after_utc.date()}. SHA-256: {fingerprint}"


def _name(text: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(text))
    except ValueError:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,252}", text):
            raise HandgateError(f"{text[:60]!r} is not a host's name or address") from None
        return x509.DNSName(text)
