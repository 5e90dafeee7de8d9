// Sends each form with data-api to the API, and keeps each region with data-live up to date.
// The server writes all of the markup; this adds only text.
"use strict";

const SIGNED_OUT = "You have been signed out. Sign in again in another tab, then press this again.";
const main = document.querySelector("main");
const token = document.querySelector("meta[name=csrf]");
const shown = new Map(); // each live region's markup, as the server last sent it
const regions = (page) => page.querySelectorAll("[data-live]");

function isChanged(field) {
  if (field.type === "checkbox") return field.checked !== field.defaultChecked;
  if (field.options) return !field.selectedOptions[0].defaultSelected;
  return field.value !== field.defaultValue;
}

// A PATCH holds only what was edited, so that it undoes nobody else's change.
function valuesOf(form, isPatch) {
  const values = {};
  for (const field of form.elements) {
    const { name, type, value } = field;
    if (!name || type === "file" || (isPatch && !isChanged(field))) continue;
    if (name.endsWith("[]")) {
      const ticked = [...form.elements].filter((each) => each.name === name && each.checked);
      values[name.slice(0, -2)] = ticked.map((each) => each.value);
    } else if (type === "checkbox") values[name] = field.checked;
    else if (value || isPatch) values[name] = value || null;
  }
  return values;
}

function send(method, path, values = {}, file = undefined) {
  const headers = {
    "X-CSRF-Token": token.content,
    "Content-Type": file ? "application/octet-stream" : "application/json",
  };
  const query = file ? `?${new URLSearchParams({ ...values, name: file.name })}` : "";
  return fetch(path + query, { method, headers, body: file ?? JSON.stringify(values) });
}

// After signing in again in another tab, so that what has been typed here is not lost.
async function renewToken() {
  const [old, session] = [token.content, await (await fetch("/api/v1/session")).json()];
  token.content = session.csrf ?? old;
  return token.content !== old;
}

async function save(response, name) {
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return { message: `Downloaded ${name}.` };
}

async function submit(form) {
  const [method, path] = form.dataset.api.split(" ");
  const file = form.querySelector("[type=file]")?.files[0];
  const values = valuesOf(form, method === "PATCH");
  let response = await send(method, path, values, file);
  if (response.status === 403 && (await renewToken())) response = await send(method, path, values, file);
  const name = response.headers.get("Content-Disposition")?.match(/filename="(.*)"/)[1];
  const answer = await (name ? save(response, name) : response.json());
  if (response.status === 401) return ["bad", SIGNED_OUT];
  if (!response.ok) return ["bad", answer.detail];
  if (form.dataset.then === "stay" || values.dry_run) {
    await refresh();
    return ["good", response.status === 202 ? "" : [answer.message, answer.token].join("\n").trim()];
  }
  sessionStorage.flash = response.status === 202 ? "" : (answer.message ?? "");
  if (form.dataset.then === "reload") location.reload();
  else location.assign(form.dataset.then.replace("{person}", answer.person?.uuid));
  return new Promise(() => {}); // it stays busy until the page has gone
}

async function refresh() {
  const response = await fetch(location.href).catch(() => null);
  if (response?.redirected) return location.reload();
  if (document.querySelector("#failure")) return response?.ok && location.reload();
  document.querySelector("#stale").hidden = Boolean(response?.ok);
  if (!response?.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const fresh of regions(page)) {
    const region = document.getElementById(fresh.id);
    if (!region || shown.get(fresh.id) === fresh.innerHTML) continue;
    shown.set(fresh.id, fresh.innerHTML);
    const focused = region.contains(document.activeElement) && document.activeElement;
    region.replaceChildren(...fresh.childNodes);
    if (focused) keepFocus(region, focused);
  }
}

function keepFocus(region, was) {
  const controls = [...region.querySelectorAll("a, button")];
  const same = controls.find((each) => (was.id ? each.id === was.id : each.isEqualNode(was)));
  (same ?? controls[0])?.focus({ preventScroll: true });
}

async function keepFresh(milliseconds) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, milliseconds));
    if (!document.hidden) await refresh().catch(() => {});
  }
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.dataset.api) return;
  event.preventDefault();
  if (form.ariaBusy || event.submitter?.ariaDisabled === "true") return;
  form.ariaBusy = "true";
  const output = form.querySelector("output");
  output.textContent = "";
  document.querySelector("#flash").className = "notice";
  const lost = ["bad", "No answer came. Reload the page to see whether it was done."];
  const [tone, message] = await submit(form).catch(() => lost);
  Object.assign(output, { className: `notice ${tone}`, textContent: message });
  form.ariaBusy = null;
});

document.querySelector(".menu")?.addEventListener("click", ({ currentTarget: menu }) => {
  menu.ariaExpanded = String(menu.ariaExpanded !== "true");
});

// A page from the browser's history would have a form that is still busy.
addEventListener("pageshow", (event) => event.persisted && location.reload());

for (const region of regions(document)) shown.set(region.id, region.innerHTML);
if (Number(main.dataset.every)) keepFresh(Number(main.dataset.every));
if (sessionStorage.flash) {
  const flash = document.querySelector("#flash");
  Object.assign(flash, { textContent: sessionStorage.flash, hidden: false }).focus();
  history.scrollRestoration = "manual";
}
sessionStorage.flash = "";
