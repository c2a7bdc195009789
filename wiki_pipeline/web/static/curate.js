// Flagging and correcting a line where it stands. Without this, a citation leads to the same forms.
"use strict";

(() => {
  const flag = Object.assign(document.createElement("button"), { className: "flag", type: "button" });
  flag.ariaLabel = flag.title = "Flag or correct this line";

  const menu = document.querySelector("details.curate");
  const LINE = "p, li, dd, tr, pre";

  /** A table that is cited as a whole has its mark in the header, and a list within a list in the item above. */
  function citationOf(line) {
    for (let part = line; part; part = part.parentElement.closest("table, li")) {
      if (part.querySelector("a.cite")) return part.querySelector("a.cite");
    }
    return citationBelow(line) ?? citationBeside(line);
  }

  /** In an answer, the marks of a list, a table or code follow it in a paragraph of their own. */
  function citationBelow(line) {
    const next = line.closest(".prose > *").nextElementSibling;
    return next?.matches("p") && /^[\d\s]+$/.test(next.textContent) ? next.querySelector("a.cite") : null;
  }

  /** Code has no mark of its own. The nearest one under its heading names its document. */
  function citationBeside(code) {
    for (const step of code.matches("pre") ? ["previousElementSibling", "nextElementSibling"] : []) {
      for (let block = code[step]; block && !/^H\d$/.test(block.tagName); block = block[step]) {
        if (block.querySelector("a.cite")) return block.querySelector("a.cite");
      }
    }
  }

  // One button follows the pointer and the focus, so that a page gains no stop for each of its lines.
  function offerFlag({ target }) {
    const line = target.closest?.(".prose :is(p, li, dd, tbody tr, pre)");
    if (line && citationOf(line) && flag.closest(LINE) !== line) {
      const holder = line.matches("tr") ? line.lastElementChild : line;
      holder.insertBefore(flag, holder.querySelector(":scope > :is(p, ul, ol, pre, div)"));
    }
  }

  async function showForms() {
    const line = flag.closest(LINE);
    const citation = citationOf(line), address = new URL(citation.href);
    const words = line.cloneNode(true);
    for (const other of words.querySelectorAll(".cite, .copy, .reviewed, ul, ol")) other.remove();
    for (const cell of words.querySelectorAll("td")) cell.append(" ");
    address.pathname = address.pathname.replace("/source/", "/lines/");
    address.hash = "";
    // Another line's citation tells only the document.
    if (!line.contains(citation) && !citation.closest("thead")) ["start", "end"].forEach((name) => address.searchParams.delete(name));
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
    dialog.addEventListener("submit", decide);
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

  /** A form that is refused says why, and keeps what was typed. */
  async function decide(event) {
    const { target: form, submitter } = event;
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    form.querySelector(".refused")?.remove();
    const body = new URLSearchParams(new FormData(form, submitter));
    const action = submitter?.getAttribute("formaction") ?? form.getAttribute("action");
    const reply = await fetch(action, { method: "POST", body }).catch(() => null);
    if (reply?.redirected) return location.assign(reply.url);
    const refusal = await reply?.json().catch(() => null);
    const textContent = refusal?.detail ?? "That did not work. Check the connection, and try again.";
    form.append(Object.assign(document.createElement("p"), { className: "refused", role: "alert", textContent }));
    form.lastChild.scrollIntoView({ block: "nearest" });
    form.ariaBusy = null;
  }

  /** The menu closes as a dialog does. */
  function closeMenu({ type, key, target }) {
    if (menu?.open && (type === "click" ? !menu.contains(target) : key === "Escape")) menu.open = false;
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
  addEventListener("click", closeMenu);
  addEventListener("keydown", closeMenu);
  menu?.addEventListener("submit", decide);
  addEventListener("pageshow", () => document.querySelectorAll("form[aria-busy]").forEach((form) => (form.ariaBusy = null)));
  document.addEventListener("selectionchange", offerSelection);
  document.querySelector("[data-votes]")?.addEventListener("submit", vote);
  // The queue replaces its own parts when a build ends. Any other page is loaded again.
  if (document.querySelector("[data-busy]") && location.pathname !== "/review") {
    const build = document.querySelector('[data-live="build"]');
    new MutationObserver(() => build.querySelector("[data-busy]") || location.reload()).observe(build, { childList: true });
  }
})();
