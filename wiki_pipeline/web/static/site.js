// Conveniences for reading. Every page works without them.
"use strict";

// Before the first paint, so that the page does not flash in the other scheme.
document.documentElement.classList.add("script");
try {
  document.documentElement.dataset.theme = localStorage.theme ?? "";
} catch {
  // Storage is forbidden here, so the system's scheme stands.
}

/** Fetches this page at another address, and replaces its parts that are marked `data-live`. */
async function refresh(address, signal) {
  const reply = await fetch(address, { signal });
  if (!reply.ok) return;
  const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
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

function addCopyButton(block) {
  const button = Object.assign(document.createElement("button"), { textContent: "Copy" });
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(block.querySelector("code").textContent.trimEnd());
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
  block.append(button);
}

function followHeadings() {
  const links = [...document.querySelectorAll(".contents a")];
  const top = (link) => document.getElementById(link.getAttribute("href").slice(1))?.getBoundingClientRect().top;
  const mark = () => {
    const current = links.findLast((link) => top(link) < 120);
    for (const link of links) link.ariaCurrent = link === current ? "location" : null;
  };
  addEventListener("scroll", mark, { passive: true });
}

/** A static site's citations name lines. */
function markCitedLines() {
  const [first, last] = (new URLSearchParams(location.search).get("lines") ?? "").split("-").map(Number);
  [...document.querySelectorAll(".lines > div")].slice(first - 1, last ?? 0).forEach((line) => line.classList.add("cited"));
}

function bringIntoView() {
  for (const graph of document.querySelectorAll(".graph")) {
    const centre = graph.querySelector(".centre").getBoundingClientRect();
    graph.scrollLeft = centre.left + centre.width / 2 - graph.getBoundingClientRect().left - graph.clientWidth / 2;
  }
  const side = document.querySelector(".side");
  const current = side?.querySelector(".tree [aria-current]");
  if (current && current.offsetTop > side.clientHeight - 60) side.scrollTop = current.offsetTop - side.clientHeight * 0.66;
}

async function followBuild() {
  while (document.querySelector("[data-busy]")) {
    await new Promise((resume) => setTimeout(resume, 1500));
    await refresh(location.href);
  }
}

addEventListener("DOMContentLoaded", () => {
  document.querySelector("[data-theme-switch]")?.addEventListener("click", switchTheme);
  if (navigator.clipboard) document.querySelectorAll(".prose pre").forEach(addCopyButton);
  followHeadings();
  markCitedLines();
  bringIntoView();
  followBuild();
});
