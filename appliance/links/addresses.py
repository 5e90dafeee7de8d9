"""Where a link may connect: to this machine, or anywhere else with verified TLS."""

import ipaddress
import re
import ssl
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

from appliance.errors import HandgateError
from appliance.files.text import read_text


def is_this_machine(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def read_address(text: str, plain: str) -> SplitResult:
    """`plain` is a scheme, whose secure form ends in s. No message repeats a password."""
    try:
        parts = urlsplit(text.strip())
        is_whole = parts.hostname and parts.hostname.encode("idna") and parts.port != 0
    except ValueError:
        is_whole = False
    if not (is_whole and parts.scheme in (plain, f"{plain}s")) or len(text) > 2000:
        raise HandgateError(f"write the address as {plain}s://HOST, or {plain}s://HOST:PORT")
    if not text.strip().isprintable() or " " in text.strip():
        raise HandgateError("an address has no spaces")
    if parts.password is not None:
        raise HandgateError("leave the password out of the address: the shell's history keeps it")
    if parts.scheme == plain and not is_this_machine(parts.hostname or ""):
        raise HandgateError(
            f"beyond this machine it takes TLS: use {plain}s://, and --ca for your own authority"
        )
    return parts


def unanswered(error: Exception) -> HandgateError:
    cause = re.sub(r"\[[^]]*] | \(_ssl[^)]*\)", "", str(error)) or type(error).__name__
    hints = {"verify failed": "your own authority goes in --ca", "wrong version": "it has no TLS"}
    return HandgateError(
        "; ".join([f"no answer: {cause}", *(y for x, y in hints.items() if x in cause)])
    )


def tls_context(authority: str | None) -> ssl.SSLContext:
    """It trusts that authority alone, or else the system's."""
    try:
        return ssl.create_default_context(cadata=authority)
    except (ssl.SSLError, TypeError, ValueError) as error:
        raise HandgateError("--ca takes a certificate, as PEM") from error


def read_authority(path: Path | None) -> str | None:
    if not path:
        return None
    blocks = re.findall("-+BEGIN CERTIFICATE-+[^-]+-+END CERTIFICATE-+", read_text(path, 1 << 20))
    tls_context(pem := "\n".join(blocks) or "none")
    return pem
