"use strict";

function copyText(button) {
  navigator.clipboard.writeText(button.dataset.copy).then(() => {
    button.classList.add("copied");
    setTimeout(() => button.classList.remove("copied"), 1200);
  });
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-copy]");
  if (button) {
    event.preventDefault(); // Inside a <summary>, a click would also fold it.
    copyText(button);
  }
});

document.addEventListener("change", (event) => {
  // Not dates: one changes with each digit that is typed.
  if (event.target.matches("select, [type=checkbox]")) {
    event.target.closest("form[data-submit-on-change]")?.requestSubmit();
  }
});

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
  else if (event.target.method === "post") event.submitter?.classList.add("loading");
});

// Going back can show the page just as it was left.
window.addEventListener("pageshow", () => {
  document.querySelector("button.loading")?.classList.remove("loading");
});

// Empty filters would only lengthen an address that gets pasted into a chat.
document.addEventListener("formdata", (event) => {
  if (event.target.method !== "get") return;
  for (const [name, value] of [...event.formData]) {
    if (value === "") event.formData.delete(name);
  }
});

const ROWS = "main :is(tbody tr, .change > summary, .rows > li, .rows > .row)";

// The next or previous row's link takes the focus, so that Enter opens it.
function moveFocus(step) {
  const rows = [...document.querySelectorAll(ROWS)]
    .map((row) => (row.matches("summary, a") ? row : row.querySelector("a")))
    .filter((target) => target?.checkVisibility());
  const next = rows.indexOf(document.activeElement) + step;
  rows[Math.min(Math.max(next, 0), rows.length - 1)]?.focus();
}

const shortcuts = {
  "/": () => document.getElementById("search")?.select(),
  "?": () => document.getElementById("shortcuts")?.showModal(),
  j: () => moveFocus(1),
  k: () => moveFocus(-1),
};
let previousKey = "";

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input:not([type=checkbox]), textarea, select")) return;
  const destination =
    previousKey === "g" && document.querySelector(`[data-go="${CSS.escape(event.key)}"]`);
  previousKey = event.key;
  if (destination) {
    destination.click();
  } else if (Object.hasOwn(shortcuts, event.key)) {
    event.preventDefault();
    shortcuts[event.key]();
  }
});

document.getElementById("show-shortcuts")?.addEventListener("click", shortcuts["?"]);

// A fragment is redirected only when the session has ended. Signing in needs the whole page.
document.addEventListener("htmx:beforeSwap", (event) => {
  const { xhr, pathInfo } = event.detail;
  if (new URL(xhr.responseURL).pathname !== new URL(pathInfo.requestPath, location).pathname) {
    event.preventDefault();
    location.reload();
  }
});

for (const name of ["htmx:responseError", "htmx:sendError"]) {
  document.addEventListener(name, (event) => {
    const placeholder = event.detail.elt.querySelector(".loading");
    placeholder?.classList.remove("loading");
    placeholder?.replaceChildren("This could not be loaded. Reload the page to try again.");
  });
}
