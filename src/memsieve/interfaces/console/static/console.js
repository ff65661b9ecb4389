// What every page does: forms, dialogs, tabs, copying, saving and the theme.

import { setIdle, submit } from "./forms.js";
import { announce, element, isTyping } from "./page.js";

const byId = (id) => document.getElementById(id);

const clicks = {
  "[data-open]": (button) => byId(button.dataset.open).showModal(),
  "[data-close]": (button) => button.closest("dialog").close(),
  "[data-copy]": copy,
  "[data-save]": save,
  "[data-theme-switch]": switchTheme,
  "[role=tab]": selectTab,
};

async function copy(button) {
  const source = byId(button.dataset.copy);
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
  } catch {
    // Over plain HTTP, browsers offer the clipboard to loopback pages only.
    getSelection().selectAllChildren(source);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  }
  announce(button.textContent);
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

function save(button) {
  const file = new Blob([byId(button.dataset.save).textContent], { type: "application/json" });
  element("a", { href: URL.createObjectURL(file), download: button.dataset.name }).click();
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const current = dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  dataset.theme = current === "dark" ? "light" : "dark";
  document.cookie = `memsieve_theme=${dataset.theme}; path=/console; max-age=31536000; samesite=lax`;
}

function selectTab(chosen) {
  for (const tab of chosen.parentElement.children) {
    tab.setAttribute("aria-selected", tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    byId(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
  chosen.focus();
}

document.addEventListener("submit", submit);
document.addEventListener("click", (event) => {
  // The second half of a double-click may land on whatever the first has brought under the pointer.
  if (event.detail > 1 && event.target.closest("button")) return event.preventDefault();
  for (const [selector, act] of Object.entries(clicks)) {
    const target = event.target.closest(selector);
    if (target) act(target);
  }
});
document.addEventListener("keydown", (event) => {
  const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  const search = document.querySelector("[data-search]");
  if (step && event.target.matches("[role=tab]")) {
    const tabs = [...event.target.parentElement.children];
    selectTab(tabs.at((tabs.indexOf(event.target) + step) % tabs.length));
  } else if (event.key === "/" && search && !isTyping(event)) {
    event.preventDefault();
    search.focus();
    search.select();
  }
});

let shown = location.pathname + location.search;
document.addEventListener("swapped", () => (shown = location.pathname + location.search));
addEventListener("popstate", () => shown === location.pathname + location.search || location.reload());
addEventListener("pageshow", setIdle);

function centreNavigation() {
  const current = document.querySelector(".side [aria-current]");
  current?.parentElement.scrollTo({ left: current.offsetLeft - (innerWidth - current.offsetWidth) / 2 });
}

matchMedia("(max-width: 860px)").addEventListener("change", centreNavigation);
centreNavigation();
