// <qgame-play>: a board that runs on the chapter's functions, the book's or the reader's.

function setUpPlay(host) {
  const recipe = { code: JSON.parse(host.dataset.code), steps: JSON.parse(host.dataset.steps) };
  const first = [...host.querySelectorAll("qgame-board")].at(-1);
  if (!first) return;
  const pristine = first.cloneNode(true);
  let board = openWhenNear(new LiveBoard(first, recipe));
  if (!recipe.steps.some((step) => step.name)) return;

  const caption = element("p", { role: "status" });
  const restart = (steps) => {
    const mine = steps.filter((step) => step.mine).map((step) => step.name);
    const others = steps.some((step) => step.name && !step.mine) ? ", and the book’s for the rest" : "";
    const fresh = pristine.cloneNode(true);
    board.host.before(fresh);
    board.close();
    board = new LiveBoard(fresh, { ...recipe, steps }, mine.length ? readerPool : bookPool);
    board.send();
    caption.textContent = mine.length
      ? `This board runs on your ${mine.join(", ")}${others}.`
      : "This board runs on the book’s solutions.";
  };
  const playMine = () => {
    const steps = recipe.steps.map((step) => {
      const code = step.name && writtenCode(step.name);
      return code ? { ...step, code, mine: true } : step;
    });
    if (steps.some((step) => step.mine)) restart(steps);
    else caption.textContent = "You have not written any code in this chapter yet. Try an exercise above.";
  };

  caption.textContent = "This board runs on the book’s solutions.";
  const buttons = [
    button("Play with my code", playMine, "primary"),
    button("Play with the book’s", () => restart(recipe.steps)),
  ];
  first.before(element("div", { class: "qgame-toolbar" }, ...buttons, caption));
}
