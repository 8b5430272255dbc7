// Setting up whatever this page holds.

document.documentElement.classList.add("qgame-scripted");

// Search fetches each page that it finds for an excerpt, which a page opened as a file may not do.
if (location.protocol === "file:") DOCUMENTATION_OPTIONS.SHOW_SEARCH_SUMMARY = false;

// A slow page shows its first board before it has all arrived. Keep clicks until set-up.
const earlyClicks = [];
function keepEarlyClick({ target }) {
  const host = target.closest?.("qgame-board");
  const action = target.closest?.("[data-action]")?.dataset.action;
  if (host && action) earlyClicks.push([host, action]);
}
document.addEventListener("click", keepEarlyClick);

// Whatever scrolls sideways must take the focus, or a keyboard cannot read its end.
const overflowWatcher = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (target.scrollWidth > target.clientWidth + 1) target.tabIndex = 0;
  }
});

function setUpPage() {
  const each = (selector, setUp) => document.querySelectorAll(selector).forEach(setUp);
  document.body.append(runtime.banner);
  each("qgame-progress", setUpSummary);
  each("qgame-predict", setUpPrediction);
  each("qgame-exercise[data-starter]", (host) => new Exercise(host));
  each(".qgame-picture qgame-board", (host) => {
    host.dataset.state = "picture";
    for (const control of host.querySelectorAll("button, input, select")) control.disabled = true;
  });
  each("qgame-play", setUpPlay);
  each("qgame-board[data-spec]:not([data-state])", (host) => {
    openWhenNear(new LiveBoard(host, { spec: JSON.parse(host.dataset.spec) }));
  });
  setUpSidebar();
  each(".cell summary[aria-label]:not(qgame-board *)", (fold) => fold.removeAttribute("aria-label"));
  each(".bd-article :is(pre, .math, .cell_output)", (box) => overflowWatcher.observe(box));

  document.removeEventListener("click", keepEarlyClick);
  for (const [host, action] of earlyClicks) {
    host.querySelector(`[data-action="${CSS.escape(action)}"]`)?.click();
  }
  if (boardCount) bookPool.warm();
  else if (exercises.size) readerPool.warm();
}

// Sooner than DOMContentLoaded, which waits for MathJax.
document.addEventListener("readystatechange", setUpPage, { once: true });
