// <qgame-predict>: choosing an answer explains it, and uncovers the next cell's output.

function setUpPrediction(host) {
  const item = itemName("question", host.dataset.name);
  const choices = [...host.querySelectorAll(".qgame-choice")];
  const run = document.getElementById(`run-${host.dataset.name}`);
  const spoken = element("div", { class: "visually-hidden", role: "status" });
  host.append(spoken);

  const explain = (choice) => {
    choice.toggleAttribute("data-open", true);
    choice.querySelector("button").setAttribute("aria-expanded", "true");
  };
  choices.forEach((choice, index) => {
    choice.querySelector("button").addEventListener("click", () => {
      explain(choice);
      spoken.textContent = choice.querySelector(".qgame-why").textContent;
      if (!progress.isDone(item)) progress.update(item, { choice: index });
    });
  });
  progress.watch(() => {
    const chosen = choices[progress.get(item).choice];
    if (chosen) explain(chosen);
    for (const part of [host, run]) part.toggleAttribute("data-answered", progress.isDone(item));
  });
}
