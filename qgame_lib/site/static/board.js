// Bringing a <qgame-board> to life: this stands in for the widget model that Jupyter provides.

const SLOW_AFTER = 1500; // milliseconds before a board on the reader's code offers Stop
const GIVE_UP_AFTER = 20_000;

let boardCount = 0;

class LiveBoard {
  #key = ++boardCount;
  #listeners = [];
  #queue = Promise.resolve();
  #home = null; // the Python that holds the board as it now stands
  #snapshot = null; // what another Python needs to take over
  #running = null;
  #closed = false;
  #hasActed = false;

  /** `recipe` is how bridge.py opens the board: {spec}, or a play cell's {steps, code}. */
  constructor(host, recipe, pool = bookPool) {
    Object.assign(this, { host, recipe, pool });
    const moves = Number(host.dataset.moves ?? 0);
    this.frame = { html: host.innerHTML, moves, announcement: "", pending: null, download: null };
    this.notice = element("div", { class: "qgame-notice", role: "status" });
    this.output = outputBox();
    host.after(this.notice, this.output);
    host.dataset.state = "waiting";
    boardView.render({ model: this, el: host });
  }

  get() {
    return this.frame;
  }

  on(event, listener) {
    if (event === "change:frame") this.#listeners.push(listener);
  }

  off() {}

  /** Queue an action, or with none just open the board. Early clicks wait here for Python. */
  send(message = null) {
    this.#hasActed ||= message !== null;
    if (message && this.host.dataset.state === "waiting") {
      this.#say("Your move will be played as soon as Python has started.");
    }
    this.#queue = this.#queue.then(() => this.#closed || this.#perform(message));
  }

  close() {
    this.#closed = true;
    if (this.pool === readerPool) this.#running?.abort();
    for (const part of [this.host, this.notice, this.output]) part.remove();
  }

  async #perform(message) {
    const running = (this.#running = new AbortController());
    let timers = [];
    const job = async (python) => {
      timers = this.pool === readerPool ? this.#watchForLoop(running) : [];
      await this.#exchange(python, message);
    };
    try {
      await this.pool.use(job, { home: this.#home, signal: running.signal });
    } catch (error) {
      this.#recover(error, message);
    } finally {
      timers.forEach(clearTimeout);
      this.#running = null;
    }
  }

  async #exchange(python, message) {
    const key = this.#key;
    const print = (text) => this.pool === readerPool && this.output.append(text);
    this.output.replaceChildren();
    let reply = {};
    if (python !== this.#home) {
      reply = await python.ask({ do: "open", key, ...this.recipe, snapshot: this.#snapshot }, print);
      if (reply.error) return this.#fail(reply.error);
      const isLost = this.#home && !this.#snapshot;
      this.#home = python;
      if (isLost) return this.#paint(reply.frame, "The game could not be kept, so it has started again.");
    }
    if (message) reply = await python.ask({ do: "act", key, ...message }, print);
    if (reply.error) return this.#fail(reply.error);
    if (message) this.#paint(reply.frame);
    else if (reply.frame && !this.#hasActed) this.#paint({ ...reply.frame, announcement: "" });
    this.#snapshot = (await python.ask({ do: "snapshot", key })).snapshot;
  }

  #paint(frame, news = "") {
    this.host.dataset.state = "live";
    this.#say(news);
    this.frame = frame;
    for (const listener of this.#listeners) listener();
    this.host.dataset.moves = frame.moves;
    if (frame.pending && boardCount > 1 && this.pool === bookPool) bookPool.warm(2);
  }

  #watchForLoop(running) {
    const stop = () => running.abort();
    const offerStop = () => this.#say("Your code is still running. ", button("Stop", stop));
    return [setTimeout(offerStop, SLOW_AFTER), setTimeout(stop, GIVE_UP_AFTER)];
  }

  #recover(error, message) {
    const why =
      error instanceof Stopped
        ? "Your code did not finish, so it was stopped. Look for a loop that never ends."
        : whyItEnded(error);
    const state = this.#home ? " The board is as it was before that move. " : " ";
    this.#say(why + state, button("Try again", () => this.send(message)));
    this.#release();
  }

  #fail(error) {
    this.#say("This board could not run:", element("pre", {}, error));
    this.#release();
  }

  /** Hand the view its last frame again, so that it stops waiting for an answer. */
  #release() {
    this.host.dataset.state = this.#home ? "live" : "failed";
    this.frame = { ...this.frame, announcement: "", pending: null, download: null };
    for (const listener of this.#listeners) listener();
  }

  #say(...content) {
    this.notice.replaceChildren(...content.filter(Boolean));
  }
}

/** Open a board in Python once it comes near the screen. */
function openWhenNear(board) {
  const observer = new IntersectionObserver(
    (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      board.send();
    },
    { rootMargin: "600px" },
  );
  observer.observe(board.host);
  return board;
}
