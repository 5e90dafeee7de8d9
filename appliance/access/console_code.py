"""The code by which someone shows the console that they can get at the device or its shell."""

import secrets

CODE_MINUTES = 15


def new_code(groups: int = 3) -> str:
    return " ".join(f"{secrets.randbelow(10_000):04}" for _ in range(groups))
