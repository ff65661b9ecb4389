// Has each repository checked, one after another, once the rest of the page is there.

import { Refusal, parse, request } from "./page.js";

const total = document.querySelector("#findings b");
let [count, isWhole] = [0, true];

for (const row of document.querySelectorAll("[data-check]")) {
  try {
    const checked = (await parse(await request(row.dataset.check))).querySelector(".checkout");
    count += Number(checked.dataset.findings);
    // What needs mending goes above what is in order.
    if (checked.dataset.findings !== "0") row.parentElement.querySelector("[data-findings='0']")?.before(row);
    row.replaceWith(checked);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    row.querySelector(".hint").textContent = `Not checked. ${error.message}`;
    isWhole = false;
  }
}
if (total) total.textContent = isWhole ? count.toLocaleString("en") : count ? `${count.toLocaleString("en")}+` : "?";
