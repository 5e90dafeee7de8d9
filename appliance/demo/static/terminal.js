// The simulated terminal. It sends through console.js.
"use strict";

const terminal = document.querySelector("#terminal");
const part = (selector) => terminal.querySelector(selector);
const HAND = { "": "Place the hand", hovering: "Waiting to be asked…", placed: "On the board…" };
let touches = Promise.resolve(); // one after another, so that keys keep their order

function touch(what) {
  touches = touches.then(() => send("POST", "/simulator/touch", what)).catch(() => {});
}

function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

async function show() {
  const { screen, levels, hand, is_open } = await (await fetch("/simulator/state")).json();
  write(part(".oled strong"), screen[0]);
  write(part(".oled span"), screen[1]);
  write(part("[data-hand]"), HAND[hand]);
  write(part("[data-part=door]"), is_open ? "Shut door" : "Open door");
  write(part("[data-level=relay]"), levels.relay ? "unlocked" : "locked");
  for (const light of terminal.querySelectorAll("[data-level]")) {
    light.classList.toggle("on", levels[light.dataset.level]);
  }
}

terminal.addEventListener("click", ({ target }) => {
  const pressed = target.closest("button")?.dataset;
  if (!pressed) return;
  const hand = { hand: part("[name=hand]").value, manner: part("[name=manner]").value };
  touch("hand" in pressed ? hand : { ...pressed });
});

part(".keypad").addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  if (/^[0-9a-d*#]$/i.test(key) && !ctrlKey && !metaKey) touch({ key: key.toUpperCase() });
});

for (const choice of terminal.querySelectorAll("select")) {
  choice.value = sessionStorage[choice.name] ?? choice.value;
  choice.addEventListener("change", () => (sessionStorage[choice.name] = choice.value));
}

(async () => {
  for (;;) {
    if (!document.hidden) await show().catch(() => write(part(".oled strong"), "Switched off"));
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
})();
