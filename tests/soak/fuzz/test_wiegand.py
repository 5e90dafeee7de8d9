"""Frames, the pulses that carry them, and cards as people type them."""

from itertools import product

from hypothesis import strategies as st

from appliance.access import wiegand
from appliance.hardware.drivers.wiegand_reader import MOST_BITS, Framer
from tests.soak.fuzz.cases import TEXTS, fuzz, mutated, refusals

# Stated afresh: the bits whose sum is even, those whose sum is odd, and the card number's width.
FORMATS = {
    26: (slice(0, 13), slice(13, 26), 16),
    34: (slice(0, 17), slice(17, 34), 16),
    37: (slice(0, 19), slice(18, 37), 19),
}
LENGTHS = st.sampled_from([*FORMATS])


def bits_of(length):
    return st.integers(0, 2**length - 1).map(lambda number: f"{number:0{length}b}")


def decoded(text):
    with refusals():
        return wiegand.decode(text)
    return None


@fuzz(3000, LENGTHS.flatmap(bits_of) | st.integers(9, 130).flatmap(bits_of) | TEXTS)
def test_a_frame_is_a_card_if_and_only_if_its_length_and_parity_are_right(text):
    is_sound = len(text) in FORMATS and {*text} <= {"0", "1"}
    if is_sound:
        even, odd, _ = FORMATS[len(text)]
        is_sound = (text[even].count("1") % 2, text[odd].count("1") % 2) == (0, 1)
    assert isinstance(decoded(text), wiegand.Card) == is_sound


def test_of_all_short_frames_two_stand_for_each_key():
    frames = ("".join(bits) for length in range(13) for bits in product("01", repeat=length))
    assert sorted(filter(None, map(decoded, frames))) == sorted(2 * "0123456789*#")


@fuzz(1000, LENGTHS, st.integers(0, 255), st.integers(0, 1 << 20))
def test_a_card_comes_back_as_it_was_sent_and_never_with_one_bit_wrong(length, facility, number):
    with refusals() as refused:
        bits = wiegand.encode(str(number), length, facility).bits
    assert bool(refused) == (number >= 1 << FORMATS[length][2])
    if not refused:
        card = wiegand.decode(bits)
        assert card.facility_and_card == (facility, number)
        for name in card.names:
            assert {*card.names} <= wiegand.spellings(wiegand.card_name(name))
        for place, bit in enumerate(bits):
            assert decoded(f"{bits[:place]}{1 - int(bit)}{bits[place + 1 :]}") is None


@fuzz(1000, mutated(b"137:52078").map(lambda x: x.decode(errors="replace")) | TEXTS)
def test_a_typed_card_is_refused_or_has_a_settled_name(text):
    with refusals() as refused:
        name = wiegand.card_name(text)
    assert refused or wiegand.card_name(name) == name


@fuzz(300, st.randoms(use_true_random=True))
def test_a_frame_with_no_flaw_is_every_pulse_between_two_silences(chance):
    framer, found, sound, at, number = Framer(), [], [], 0.0, 0
    for _ in range(10):
        length = chance.choice((2, 8, 26, MOST_BITS, MOST_BITS + 1, 3 * MOST_BITS))
        bits = f"{chance.getrandbits(length):0{length}b}"
        spoilt = chance.choice((None, chance.randrange(1, length)))
        is_lost = chance.random() < 0.5
        at += chance.uniform(0.031, 1)
        for place, bit in enumerate(bits):
            at += 0.0001 if place == spoilt and not is_lost else chance.uniform(0.0002, 0.02)
            number += 2 if place == spoilt and is_lost else 1
            found += framer.add(bit, at, number)
        sound += [bits] if spoilt is None and length <= MOST_BITS else []
    found += framer.end()
    assert [bits for bits, flaw in found if not flaw] == sound
    assert max(len(bits) for bits, _ in found) <= MOST_BITS
