// Flagging and correcting a line where it stands. Without this, a citation leads to the same forms.
"use strict";

(() => {
  const flag = Object.assign(document.createElement("button"), { className: "flag", type: "button" });
  flag.ariaLabel = flag.title = "Flag or correct this line";

  /** A table that is cited as a whole has its mark in the header. */
  const citationOf = (line) => line.querySelector("a.cite") ?? line.closest("table, li")?.querySelector("a.cite");

  // One button follows the pointer and the focus, so that a page gains no stop for each of its lines.
  function offerFlag({ target }) {
    const line = target.closest?.(".prose :is(p, li, dd, tbody tr)");
    if (line && citationOf(line) && flag.closest("p, li, dd, tr") !== line) {
      const holder = line.matches("tr") ? line.lastElementChild : line;
      holder.insertBefore(flag, holder.querySelector(":scope > :is(p, ul, ol, pre, div)"));
    }
  }

  async function showForms() {
    const line = flag.closest("p, li, dd, tr");
    const address = new URL(citationOf(line).href);
    const words = line.cloneNode(true);
    for (const other of words.querySelectorAll(".cite, ul, ol")) other.remove();
    for (const cell of words.querySelectorAll("td")) cell.append(" ");
    address.pathname = address.pathname.replace("/source/", "/lines/");
    address.hash = "";
    address.searchParams.set("near", [...words.textContent].slice(0, 2000).join(""));
    address.searchParams.set("then", location.pathname + location.search);
    const reply = await fetch(address).catch(() => null);
    if (!reply?.ok) return location.assign(address); // which says why
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const dialog = Object.assign(document.createElement("dialog"), { className: "curate" });
    const close = Object.assign(document.createElement("button"), { textContent: "Close" });
    dialog.ariaLabel = flag.title;
    dialog.append(page.querySelector("[data-lines]"), close);
    close.addEventListener("click", () => dialog.close());
    dialog.addEventListener("close", () => dialog.remove());
    document.body.append(dialog);
    dialog.showModal();
    dialog.querySelector("[open] input:not([type=hidden])")?.focus();
  }

  /** Loading the answer again would count as asking again. */
  async function vote(event) {
    event.preventDefault();
    const form = event.target, votes = event.currentTarget;
    const body = new URLSearchParams(new FormData(form));
    const reply = await fetch(form.action, { method: "POST", body, redirect: "manual" }).catch(() => null);
    if (reply?.type !== "opaqueredirect") return form.submit();
    for (const control of votes.querySelectorAll(":scope > :not(p)")) control.remove();
    votes.querySelector("p").textContent = "Thank you. That is noted.";
  }

  /** A decision takes a moment to publish, and must not be sent twice meanwhile. */
  function sendOnce(event) {
    const form = event.target;
    if (form.method !== "post" || event.defaultPrevented) return;
    if (form.ariaBusy) event.preventDefault();
    form.ariaBusy = "true";
  }

  function offerSelection() {
    const text = getSelection().toString().trim();
    const field = document.querySelector("[data-selection]");
    if (field && text && text.length < 80 && getSelection().anchorNode?.parentElement?.closest(".prose")) field.value = text;
  }

  flag.addEventListener("click", showForms);
  addEventListener("pointerover", offerFlag);
  addEventListener("focusin", offerFlag);
  addEventListener("submit", sendOnce);
  addEventListener("pageshow", () => document.querySelectorAll("form[aria-busy]").forEach((form) => (form.ariaBusy = null)));
  document.addEventListener("selectionchange", offerSelection);
  document.querySelector("[data-votes]")?.addEventListener("submit", vote);
  // The queue replaces its own parts when a build ends. Any other page is loaded again.
  if (document.querySelector("[data-busy]") && location.pathname !== "/review") {
    const build = document.querySelector('[data-live="build"]');
    new MutationObserver(() => build.querySelector("[data-busy]") || location.reload()).observe(build, { childList: true });
  }
})();
