"""Messages that were written for the shell, put for someone who has a page in front of them."""

import re

_INSTEAD = {
    r": see `handgate exceptions [^`]*`": ": resolve them first",
    r"`handgate exceptions [^`]*` lists them": "That period's timesheet lists them",
    r": see `handgate schedules`": "",
    r": if it is yet to join, give --ahead": "",
    r"see `handgate site status`": "see the Site page",
    r": did you mean --period last\?": ".",
    r"with `people set-payroll-id` .*": "on their time card, or import them with the people",
    r"\b\d+ has been voided, or given .*": "that has been changed meanwhile: load the page again",
    r"give --time, --direction or --job": "change the time, the direction or the job",
    r"give --time too": "give its date and time too",
    r"--to (\S+) is before --from": r"\1 is before",
    r"give --from, with or without --to; or else --period": "give a first day, or else a period",
    r" without --forget until payroll is done; or, if it is, add --paid": (
        " without erasing the name until payroll is done; or, if it is, say that they were paid"
    ),
    r"add --set-levels": "choose “set levels”",
    r"give --([a-z-]+)": r"choose “\1”",
    r"“(repeated|state)-": r"“\1 ",
    r"--skip-bad-rows": "“skip bad rows”",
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
