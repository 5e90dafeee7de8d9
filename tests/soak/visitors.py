"""What people do at a soak's terminal. Each returns the answer that they were shown."""

from itertools import count

from appliance.terminal.prompts import Prompt
from appliance.terminal.punching import PUNCHED
from tests.soak.outside import BOSS, PIN

PUNCH_KEYS = {"in": "+", "out": "-"}
NO = (Prompt.REJECTED, Prompt.REFUSED, Prompt.LOCKED_OUT, Prompt.GAVE_UP, Prompt.FAULT)
ENROLLED = (Prompt.ENROLLED, Prompt.ENROLLED_ALIKE)


def visit(pi, terminal, typed_id, hand, punch=None, placement=0):
    pi.place(hand, placement)
    terminal.type(f"{PUNCH_KEYS.get(punch, '')}{typed_id}#")
    terminal.prompt(Prompt.TYPING)
    answer = terminal.prompt(Prompt.ACCEPTED, *PUNCHED.values(), Prompt.PLACE_AGAIN, *NO)
    pi.lift()
    return answer


def enrol(pi, terminal, typed_id, hand):
    pi.place(BOSS)
    terminal.type(f"e{BOSS}#")
    assert terminal.prompt(Prompt.PIN, Prompt.LIFT, *NO) not in NO
    pi.lift()
    if terminal.last_line.startswith(Prompt.LIFT.value):
        terminal.prompt(Prompt.PIN)
    terminal.type(f"{PIN}#1#{typed_id}#")
    placements, ends = count(), (*ENROLLED, Prompt.NOT_ENROLLED, Prompt.NOT_DONE, *NO)
    steps = (Prompt.CONFIRM, Prompt.CONSENT, Prompt.PLACE, Prompt.LIFT, Prompt.PLACE_AGAIN)
    while (prompt := terminal.prompt(*steps, *ends)) in steps:
        if prompt in (Prompt.CONFIRM, Prompt.CONSENT):
            terminal.type("1")
        elif prompt is Prompt.PLACE:
            pi.place(hand, next(placements))
        else:
            pi.lift()
    pi.lift()
    terminal.type("***")  # out of the menu
    return prompt
