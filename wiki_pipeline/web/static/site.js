// Conveniences for reading. Every page works without them.
"use strict";

// Before the first paint, so that the page does not flash in the other scheme.
document.documentElement.classList.add("script");
try {
  document.documentElement.dataset.theme = localStorage.theme ?? "";
} catch {
  // Storage is forbidden here, so the system's scheme stands.
}

/** Runs `act`. If it fails, the page says why until something next succeeds. */
async function attempt(act, signal) {
  const notice = document.querySelector(".failure");
  try {
    await act();
    notice.textContent = "";
  } catch (error) {
    if (!signal?.aborted) notice.textContent = error.message;
  }
}

async function fetchPage(address, signal) {
  const reply = await fetch(address, { signal }).catch(() => {
    throw new Error("The wiki cannot be reached. Check the connection, and try again.");
  });
  if (reply.ok) return new DOMParser().parseFromString(await reply.text(), "text/html");
  const { detail } = await reply.json().catch(() => ({}));
  throw new Error(`That did not work. ${detail ?? `The server answered with status ${reply.status}.`}`);
}

/** Fetches this page at another address, and replaces its parts that are marked `data-live`. */
async function refresh(address, signal) {
  const fresh = await fetchPage(address, signal);
  for (const part of fresh.querySelectorAll("[data-live]")) {
    const shown = document.querySelector(`[data-live="${part.dataset.live}"]`);
    if (shown && !shown.isEqualNode(part)) shown.replaceChildren(...part.childNodes); // or the focus would be lost
  }
}

function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.theme = root.dataset.theme = isDark ? "light" : "dark";
}

/** A site on plain HTTP has no `navigator.clipboard`. */
async function copy(code) {
  if (navigator.clipboard) return navigator.clipboard.writeText(code.textContent.trimEnd());
  getSelection().selectAllChildren(code);
  if (!document.execCommand("copy")) throw new Error("This browser does not let a page copy. The text is selected.");
}

function addCopyButton(code) {
  const button = Object.assign(document.createElement("button"), { className: "copy", textContent: "Copy" });
  const copied = () => {
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  };
  button.addEventListener("click", () => attempt(() => copy(code).then(copied)));
  code.after(button);
}

function followHeadings() {
  const links = [...document.querySelectorAll(".contents a")];
  const top = (link) => document.getElementById(link.getAttribute("href").slice(1))?.getBoundingClientRect().top;
  const mark = () => {
    const current = links.findLast((link) => top(link) < 120);
    for (const link of links) link.ariaCurrent = link === current ? "location" : null;
    if (current) keepInSight(current, current.parentElement);
  };
  addEventListener("scroll", mark, { passive: true });
}

/** A static site's citations name lines. */
function markCitedLines() {
  const [first, last] = (new URLSearchParams(location.search).get("lines") ?? "").split("-").map(Number);
  [...document.querySelectorAll(".lines > div")].slice(first - 1, last ?? 0).forEach((line) => line.classList.add("cited"));
}

function keepInSight(link, list) {
  const top = link.offsetTop - list.scrollTop;
  if (top < 0 || top > list.clientHeight - 60) list.scrollTop = link.offsetTop - list.clientHeight * 0.66;
}

/** The box under the pointer or in focus lights its own arrows. */
function followBoxes(graph) {
  const light = ({ target }) => {
    const id = target.closest(".box")?.dataset.id;
    for (const arrow of graph.querySelectorAll(".arrow")) arrow.classList.toggle("lit", arrow.dataset.ends.split(" ").includes(id));
  };
  for (const type of ["pointerover", "focusin"]) graph.addEventListener(type, light);
}

async function followBuild() {
  while (document.querySelector("[data-busy]")) {
    await new Promise((resume) => setTimeout(resume, 1500));
    await attempt(() => refresh(location.href));
  }
}

addEventListener("DOMContentLoaded", () => {
  document.querySelector("[data-theme-switch]")?.addEventListener("click", switchTheme);
  // On an asset's page, the code in a list is SQL too.
  document.querySelectorAll(".prose pre > code, .asset ul :is(li, p) > code").forEach(addCopyButton);
  document.querySelectorAll(".graph").forEach(followBoxes);
  document.querySelectorAll(".tree [aria-current]").forEach((link) => keepInSight(link, link.closest(".side")));
  followHeadings();
  markCitedLines();
  followBuild();
});
