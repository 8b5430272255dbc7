// Times moves on a page's first board, up to the end of the frame that shows each one.

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

function clickUntilPainted(column) {
  const board = document.querySelector("qgame-board");
  board.scrollIntoView({ behavior: "instant" });
  const before = board.dataset.moves;
  const start = performance.now();
  return new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (board.dataset.moves === before) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve([start, performance.now()])));
    });
    observer.observe(board, { attributes: true });
    board.querySelector(`[data-action="measure ${column}"]`).click();
  });
}

window.firstMove = new Promise((resolve) => {
  addEventListener("DOMContentLoaded", async () => resolve((await clickUntilPainted(3))[1]));
});

// Too few coins for a win: a column's second measurement drops just one.
window.timeClicks = async () => {
  const times = [];
  for (const column of [3, 3, 0, 0, 6, 6]) {
    await pause(600);
    const [start, end] = await clickUntilPainted(column);
    times.push(end - start);
  }
  return times;
};
