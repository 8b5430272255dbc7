// <qgame-exercise>: an editor, its buttons, and the verdict of `check`.

const exercises = new Map();

/** Return the reader's code for an exercise, or null while it is still the starter. */
function writtenCode(name) {
  const exercise = exercises.get(name);
  return exercise && exercise.code.trim() !== exercise.starter.trim() ? exercise.code : null;
}

class Exercise {
  #running = null;

  constructor(host) {
    this.host = host;
    this.name = host.dataset.name;
    this.item = itemName("exercise", this.name);
    this.starter = JSON.parse(host.dataset.starter);
    this.output = outputBox();
    this.verdict = element("div", { class: "qgame-verdict", role: "status" });
    this.stopButton = button("Stop", () => this.#running?.abort());
    this.stopButton.disabled = true;
    this.checkButton = button("Check", () => this.#start("check"), "primary");
    exercises.set(this.name, this);
    this.#build();
  }

  get code() {
    return progress.get(this.item).code ?? this.starter;
  }

  async #build() {
    const frame = element("div", { class: "qgame-editor" });
    const setText = await createEditor(frame, {
      label: `Your code for ${this.name}. Tab indents. To leave, press Escape and then Tab.`,
      text: () => this.code,
      onChange: (code) => progress.update(this.item, { code }),
      onRun: () => this.#start("run"),
      onCheck: () => this.#start("check"),
    });
    frame.addEventListener("focusin", () => readerPool.warm());

    const badge = element("span", { class: "qgame-badge" });
    const toolbar = element("div", { class: "qgame-toolbar" });
    toolbar.append(this.checkButton, button("Run", () => this.#start("run")), this.stopButton);
    toolbar.append(button("Reset", () => this.#reset()), badge);
    const keys = "Ctrl+Enter checks. Shift+Enter runs. Esc, then Tab, leaves the editor.";
    toolbar.append(element("span", { class: "qgame-keys" }, keys));
    this.host.querySelector(".qgame-starter").replaceWith(frame, toolbar, this.output, this.verdict);
    this.host.dataset.state = "ready";
    progress.watch(() => {
      setText(this.code);
      badge.textContent = progress.isDone(this.item) ? "✓ Solved" : "";
    });
  }

  #reset() {
    const code = writtenCode(this.name);
    if (code === null) return;
    this.#running?.abort();
    progress.update(this.item, { code: this.starter });
    this.output.replaceChildren();
    const undo = () => {
      progress.update(this.item, { code });
      this.#show("ready");
      this.checkButton.focus();
    };
    this.#show("ready", "The starter is back. ", button("Undo", undo));
  }

  async #start(kind) {
    this.#running?.abort();
    const running = (this.#running = new AbortController());
    const steps = JSON.parse(this.host.dataset.steps);
    const request = { do: kind, name: this.name, code: this.code, steps };
    const job = (python) => {
      this.#show("running", "Running…");
      return python.ask(request, (text) => this.output.append(text));
    };
    this.output.replaceChildren();
    this.#show("waiting", "Starting Python…");
    this.stopButton.disabled = false;

    const reply = await readerPool.use(job, running).catch((ended) => ({ ended }));
    if (this.#running !== running) return; // a later run has taken over
    this.#running = null;
    if (document.activeElement === this.stopButton) this.checkButton.focus();
    this.stopButton.disabled = true;
    if (this.host.dataset.state !== "ready") this.#report(reply); // unless Reset has ended it
  }

  #report(reply) {
    if (reply.ended) this.#show("stopped", whyItEnded(reply.ended));
    else if (reply.error) this.#show("error", element("pre", { tabindex: 0 }, reply.error));
    else if (reply.feedback) this.#show("failed", ...feedbackNodes(reply.feedback));
    else if (reply.passed) {
      this.#show("passed", `✓ ${reply.passed}`);
      progress.update(this.item, { solved: true });
    } else {
      const advice = "It ran and printed nothing. Add a call to see a result, or press Check.";
      this.#show("ran", this.output.hasChildNodes() ? "It ran without an error." : advice);
    }
  }

  #show(state, ...content) {
    this.host.dataset.state = state;
    this.verdict.replaceChildren(...content);
  }
}

/** Lay out the fields of checks/feedback.py. */
function feedbackNodes(feedback) {
  const list = element("dl");
  for (const label of ["Property", "Input", "Expected", "Yours", "Likely", "Read"]) {
    const text = feedback[label.toLowerCase()];
    if (!text) continue;
    const isLink = label === "Read" && /^[\w-]+\.html(#[\w-]+)?$/.test(text);
    const words = label === "Likely" || label === "Property" ? withCode(text) : [text];
    const content = isLink ? [element("a", { href: text }, headingOf(text))] : words;
    list.append(element("dt", {}, label), element("dd", { "data-label": label }, ...content));
  }
  const headline = `✗ ${feedback.name}: ${feedback.passed} of ${feedback.total} cases pass.`;
  return [element("p", {}, headline), list];
}

/** Set what stands between backticks as code. */
function withCode(text) {
  return text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? element("code", {}, part) : part));
}

function headingOf(address) {
  const [page, anchor] = address.split("#");
  const section = location.pathname.endsWith(`/${page}`) && document.getElementById(anchor);
  const heading = section && section.querySelector("h1, h2, h3, h4");
  return heading && !heading.querySelector(".math") ? heading.textContent.replace(/#$/, "") : address;
}
