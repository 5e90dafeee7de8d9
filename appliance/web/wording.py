"""A message's punctuation, for a page."""

import re


def for_a_page(message: str) -> str:
    return re.sub(r"`([^`\n]+)`", r"“\1”", message)


def as_a_sentence(message: str) -> str:
    text = for_a_page(message)
    is_a_name = re.match(r"\S*[._/]\w", text)  # of a file or a field
    text = text if is_a_name else text[:1].upper() + text[1:]
    return text if "\n" in text or text.endswith((".", "?")) else f"{text}."
