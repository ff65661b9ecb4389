// Suggests assets and columns as they are typed, and shows only the fields that the change takes.

import { Refusal, element, request } from "./page.js";

const TYPING_PAUSE_MILLISECONDS = 200;

let timer = null;

async function suggest(input) {
  const typed = input.value;
  try {
    const choices = await (await request(`/console/impact/choices?${new URLSearchParams({ asset: typed })}`)).json();
    if (typed !== input.value) return;
    for (const [id, options] of Object.entries(choices)) {
      document.getElementById(id)?.replaceChildren(...options.map(([value, label]) => element("option", { value }, label)));
    }
  } catch (error) {
    // Sending the form reports the same fault, where it can be acted on.
    if (!(error instanceof Refusal)) throw error;
  }
}

function fitFields() {
  const change = document.querySelector("#change [name=change]")?.value;
  for (const field of document.querySelectorAll("[data-for]")) {
    field.hidden = !field.dataset.for.split(" ").includes(change);
  }
}

document.addEventListener("input", ({ target }) => {
  if (target.name === "change") fitFields();
  if (target.name !== "asset") return;
  clearTimeout(timer);
  timer = setTimeout(suggest, TYPING_PAUSE_MILLISECONDS, target);
});
// The address keeps what was typed, so that Back from a run returns to it.
document.addEventListener("submit", ({ target }) => {
  if (target.id !== "change") return;
  const typed = [...new FormData(target)].filter(([name, value]) => value && name !== "csrf");
  history.replaceState(null, "", `?${new URLSearchParams(typed)}`);
});
document.addEventListener("swapped", fitFields);
fitFields();
