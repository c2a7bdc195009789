// Search as you type, and the keyboard: `/`, the arrows and Escape.
"use strict";

const PAUSE_MS = 90;
const MOST_NAMES = 10;
const STEPS = { ArrowDown: 1, ArrowUp: -1 };

/** Calls `act` when typing pauses, and aborts the call before it. Returns what cancels both. */
function onTyping(element, act) {
  let timer, running;
  const cancel = () => {
    clearTimeout(timer);
    running?.abort();
  };
  element.addEventListener("input", () => {
    cancel();
    const { signal } = (running = new AbortController());
    timer = setTimeout(() => attempt(() => act(signal), signal), PAUSE_MS);
  });
  return cancel;
}

const queryOf = (form) => new URLSearchParams([...new FormData(form)].filter(([, value]) => value));

async function servedOptions(form, signal) {
  return [...(await fetchPage(`/suggest?${queryOf(form)}`, signal)).body.children];
}

/** A static site lists its names in a script, since a page opened from a folder may fetch nothing else. */
let namesLoaded;
async function listedOptions(form) {
  await (namesLoaded ??= new Promise((onload, reject) => {
    const onerror = () => {
      namesLoaded = undefined;
      reject(new Error("The list of pages did not load."));
    };
    document.head.append(Object.assign(document.createElement("script"), { src: form.dataset.names, onload, onerror }));
  }));
  const words = form.q.value.toLowerCase().split(/[\s_-]+/);
  const holdsAll = (text) => words.every((word) => text.toLowerCase().includes(word));
  // Of an entity's pages, one is offered: by the title that was typed, and then in the language being read.
  const reading = document.querySelector("main [lang]")?.lang;
  const best = (pages) => pages.find(([, , language]) => language === reading) ?? pages[0];
  const named = [], described = [];
  for (const [pages, more] of WIKI_NAMES) {
    const page = best(pages.filter(([title]) => holdsAll(title)));
    if (page) named.push(page);
    else if (holdsAll(`${pages.map(([title]) => title)} ${more}`)) described.push(best(pages));
  }
  named.sort(([a], [b]) => a.length - b.length);
  const options = [...named, ...described].slice(0, MOST_NAMES).map(([title, path]) => {
    const href = new URL(path, new URL(form.dataset.root, location.href));
    return Object.assign(document.createElement("a"), { role: "option", textContent: title, href });
  });
  const none = { role: "option", ariaDisabled: "true", textContent: "No page has that name." };
  return options.length ? options : [Object.assign(document.createElement("a"), none)];
}

function setUpFinder(form) {
  const input = form.q;
  const list = form.querySelector(".suggestions");
  const selected = () => list.querySelector('[aria-selected="true"]');
  const show = (options) => {
    list.replaceChildren(...options);
    list.hidden = !options.length;
    input.ariaExpanded = String(!list.hidden);
    input.removeAttribute("aria-activedescendant");
  };
  const suggest = async (signal) => {
    const options = input.value.trim() ? await (form.dataset.names ? listedOptions : servedOptions)(form, signal) : [];
    if (!signal?.aborted) show(options);
  };
  const cancel = onTyping(input, suggest);
  // What was chosen for the earlier text is no choice for this one.
  input.addEventListener("input", () => {
    selected()?.removeAttribute("aria-selected");
    input.removeAttribute("aria-activedescendant");
  });
  const close = () => {
    cancel();
    show([]);
  };

  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return; // an input method is using these keys
    if (event.key === "Escape" && !list.hidden) {
      event.preventDefault();
      close();
    } else if (event.key in STEPS && !list.hidden) {
      event.preventDefault();
      const stops = [null, ...list.children];
      const next = stops.at((stops.indexOf(selected()) + STEPS[event.key]) % stops.length);
      for (const [place, option] of [...list.children].entries()) {
        Object.assign(option, { id: `${list.id}-${place}`, ariaSelected: String(option === next) });
      }
      input.setAttribute("aria-activedescendant", next?.id ?? "");
      next?.scrollIntoView({ block: "nearest" });
    }
  });
  form.addEventListener("submit", (event) => {
    if (!selected() && !form.dataset.names) return;
    event.preventDefault();
    if (selected()) return selected().click();
    cancel();
    attempt(() => suggest().then(() => list.firstElementChild?.click())); // the list may be a keystroke behind
  });
  list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus in the box
  form.addEventListener("focusout", (event) => form.contains(event.relatedTarget) || close());
}

function setUpLiveSearch(form) {
  onTyping(form, async (signal) => {
    const address = `/search?${queryOf(form)}`;
    await refresh(address, signal);
    history.replaceState(null, "", address);
  });
}

function onKey(event) {
  if (event.defaultPrevented || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  const box = document.querySelector('input[type="search"]');
  const focused = document.activeElement;
  if (event.key === "/" && box && !focused.matches("input, select, textarea")) {
    event.preventDefault();
    box.select();
    box.focus();
  } else if (event.key === "Escape" && focused === box) {
    event.preventDefault();
    box.blur();
  } else if (event.key in STEPS) {
    const stops = [box, ...document.querySelectorAll("[data-walk] :is(.stop, .box)")];
    const next = stops.includes(focused) && stops[stops.indexOf(focused) + STEPS[event.key]];
    if (next) {
      event.preventDefault();
      next.focus();
    }
  }
}

document.querySelectorAll(".finder").forEach(setUpFinder);
document.querySelectorAll("[data-as-you-type]").forEach(setUpLiveSearch);
addEventListener("keydown", onKey);
