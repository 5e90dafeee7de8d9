"""Takes the README's pictures of the console, from `handgate demo` and its rendered hands."""

import io
from pathlib import Path

from PIL import Image

from tests.browser.visitor import PHONE, Visitor, demo, launched


def save(visitor: Visitor, name: str) -> None:
    visitor.page.evaluate("document.activeElement.blur(); scrollTo(0, 0)")
    picture = Image.open(io.BytesIO(visitor.page.screenshot(caret="initial")))
    picture.save(Path(__file__).with_name(f"console-{name}.webp"), quality=88)


def main() -> None:
    with launched() as browser, demo() as terminal:
        desk = Visitor(browser, {"viewport": {"width": 1440, "height": 860}})
        desk.page.goto(terminal.link)
        for keys, whose, laid, answer in (
            ("3#", "Chen Wei, ID 3", "Flat and still", "as Chen Wei"),
            ("2#", "A stranger", "Flat and still", "rejected"),
            ("2#", "Ben Lindqvist, ID 2", "With a finger folded", "place again"),
            ("", "Ben Lindqvist, ID 2", "Flat and still", "matched as Ben"),
        ):
            desk.choose("Whose hand", whose)
            desk.choose("Laid", laid)
            desk.keys(keys)
            desk.place_the_hand()
            desk.sees(answer)
        desk.page.wait_for_timeout(800)
        save(desk, "live")
        desk.page.goto(f"{terminal.address}/timesheets?period=last")
        desk.press("Add the out")
        desk.sees_displayed("Enter your ID")
        save(desk, "timesheets")

        phone = Visitor(browser, PHONE | {"viewport": {"width": 400, "height": 860}})
        phone.page.goto(terminal.link)
        phone.page.goto(f"{terminal.address}/people/4/enrol")
        phone.press("Begin")
        desk.keys(phone.main.locator(".code").inner_text().replace(" ", "") + "1")
        desk.choose("Whose hand", "Dolores Peña, ID 4 (new)")
        for taken in range(1, 4):
            desk.place_the_hand()
            phone.sees(f"{taken} of 5 taken")
        save(phone, "enrolment")


if __name__ == "__main__":
    main()
