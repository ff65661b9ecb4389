// Sends forms in the background, so that an error loses nothing that was typed.
// `data-swap` names the parts of the page to replace, and `data-plain` leaves a form to the browser.
// `data-once` marks a form whose button must not act twice in quick succession.

import { Refusal, announce, element, parse, request, swap } from "./page.js";

const root = document.documentElement;
const TIME_TO_READ_MS = 1000;
let last = {};

export function submit(event) {
  const form = event.target;
  const isPost = form.method === "post";
  if ("plain" in form.dataset || !(isPost || form.dataset.swap)) return setBusy(event.submitter);
  event.preventDefault();
  if (!("sending" in root.dataset || isSlip(event.submitter))) send(form, event.submitter, isPost);
}

// After a ruling the next case moves up, under the same finger or key.
function isSlip(button) {
  return button?.textContent === last.label && performance.now() - last.at < TIME_TO_READ_MS;
}

export function setIdle() {
  delete root.dataset.busy;
  delete root.dataset.sending;
  for (const button of document.querySelectorAll("button[aria-busy]")) button.removeAttribute("aria-busy");
}

function setBusy(button) {
  root.dataset.busy = "";
  button?.setAttribute("aria-busy", "true");
}

async function send(form, button, isPost) {
  const action = button?.getAttribute("formaction") ?? form.getAttribute("action");
  const fields = new URLSearchParams(new FormData(form, button));
  for (const failure of document.querySelectorAll(".failure")) failure.remove();
  root.dataset.sending = "";
  setBusy(button);
  try {
    const response = await (isPost ? request(action, { method: "POST", body: fields }) : request(`${action}?${fields}`));
    show(await parse(response), form.dataset.swap?.split(" ") ?? ["main"], response);
    if (button && "once" in form.dataset) last = { label: button.textContent, at: performance.now() };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const failure = element("div", { class: "notice block failure", role: "alert" }, error.message);
    form.append(failure);
    failure.scrollIntoView({ block: "nearest" });
  } finally {
    setIdle();
  }
}

function show(page, ids, response) {
  const parts = swap(page, ids);
  const find = (selector) => parts.map((part) => (part.matches(selector) ? part : part.querySelector(selector))).find(Boolean);
  if (ids.includes("main")) {
    document.title = page.title;
    if (response.redirected) {
      const isHere = new URL(response.url).pathname === location.pathname;
      history[isHere ? "replaceState" : "pushState"](null, "", response.url);
    }
    scrollTo(0, 0);
    parts[0].focus({ preventScroll: true });
  }
  const target = find("[data-focus]");
  target?.focus({ preventScroll: true });
  target?.scrollIntoView();
  if (!target) announce(find("[data-announce]")?.textContent.trim() ?? "");
  document.dispatchEvent(new Event("swapped"));
}
