"""Seeds the fuzzers, and spoils good samples for them."""

import os
from contextlib import contextmanager

from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from appliance.errors import HandgateError

SEED = int(os.environ.get("HANDGATE_SEED", "1"))
PHASES = [Phase.generate]  # shrinking is slow, and misleads where a case changes the store
AWKWARD = (
    *("", " ", "\0", "\t", "\r", "\n", '"', "'", ",", ";", ".", "..", "/", "-", ":", "=", "#N/A"),
    *("0", "-1", "24:00", "99", "1e999", "nan", "inf", "9" * 30, "9" * 5000, "x" * 5000, "none"),
    *("0001-01-01", "9999-12-31", "2025-03-09 02:30", "2025-11-02 01:30", "+23:59", "+99", "pm"),
    *("²", "٣", "İ", "ß", "\N{LATIN SMALL LETTER LONG S}", "\ufeff", "\u2028", "\uffff", "🖐"),
    *("%s", "{0}", "\\"),
)
TEXTS = st.sampled_from(AWKWARD) | st.text(max_size=12)


def fuzz(count, *strategies):
    def decorate(test):
        limits = settings(max_examples=count, suppress_health_check=[*HealthCheck], phases=PHASES)
        return seed(SEED)(limits(given(*strategies)(test)))

    return decorate


@st.composite
def mutated(draw, sample):
    """A few stretches of it replaced: by noise, by something awkward, or by another part of it."""
    content, chance = bytearray(sample), draw(st.randoms(use_true_random=True))
    for _ in range(chance.choice((1, 1, 1, 2, 4))):
        start, other = (chance.randrange(len(content) + 1) for _ in range(2))
        length = chance.choice((0, 1, 1, 1, 2, 4, 20, len(content)))
        news = (
            chance.randbytes(min(length, 4)),
            b"%d" % chance.randrange(10 ** min(length, 4)),
            chance.choice(AWKWARD).encode(),
            content[other : other + length],
            b"",
        )
        content[start : start + length] = chance.choice(news)
    return bytes(content)


@contextmanager
def refusals():
    """A list, which holds the refusal afterwards if there was one. Any other error gets out."""
    found = []
    try:
        yield found
    except HandgateError as error:
        found.append(message := str(error))
        assert len(message.split()) > 1
        assert len(message.encode()) < 200_000
