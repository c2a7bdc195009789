// The quoted answer is on the page at once. The model's, which may take a minute, joins it when it comes.
"use strict";

attempt(async () => {
  const waiting = document.querySelector("[data-awaited]");
  waiting.textContent = "A model is working on an answer…";
  await refresh(waiting.dataset.awaited).finally(() => waiting.remove());
});
