"""Messages that were written for the shell, put for someone who has a page in front of them."""

import re

_INSTEAD = {
    r": if it is yet to join, give --ahead": "",
    r"with `people set-payroll-id` .*": "on their time card, or import them with the people",
    r"\b\d+ has been voided, or given .*": "that has been changed meanwhile: load the page again",
    r"Give --state-column 3 or 4": "Choose the “state column”",
    r"no terminal is running in .*": "the terminal is not running",
    r"the terminal in .* does not answer": "the terminal does not answer",
    r"`([^`\n]+)`": r"“\1”",
}


def for_a_page(message: str) -> str:
    for shell, page in _INSTEAD.items():
        message = re.sub(shell, page, message)
    return message


def as_a_sentence(message: str) -> str:
    text = for_a_page(message)
    is_a_name = re.match(r"\S*[._/]\w", text)  # of a file or a field
    text = text if is_a_name else text[:1].upper() + text[1:]
    return text if "\n" in text or text.endswith((".", "?")) else f"{text}."
