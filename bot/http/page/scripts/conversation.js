// One conversation: its messages, its draft and what is on its way. It knows nothing of the screen, so a late reply can
// only ever change the conversation that it belongs to.

import { get, newKey, upload } from "./api.js";

const MESSAGES_AT_A_TIME = 50;
const FIRST_PAUSE = 150;
const LONGEST_PAUSE = 1000;
const LONGEST_PAUSE_AFTER_FAILURE = 5000;
const POLL_TIMEOUT = 20_000;

const known = new Map();

export function conversationOf(group) {
  if (!known.has(group)) known.set(group, new Conversation(group));
  return known.get(group);
}

/** Those with a draft, or a message that has not arrived. The server may not know of them yet. */
export function withUnsentWork() {
  return [...known.values()].filter(({ outgoing, draft }) => outgoing.length || draft.text || draft.files.length);
}

export function anythingIsSending() {
  return [...known.values()].some((each) => each.outgoing.some((message) => !message.problem && message.sent < 1));
}

/**
 * Fires "change" whenever there is something new to draw, and "sending" as a message sets off. On the window, it fires
 * "unsent" as a message sets off or fails, and "activity" once it has arrived.
 */
class Conversation extends EventTarget {
  messages = [];
  tables = [];
  earlier = 0;
  busy = false;
  loaded = false;
  /** Why the messages could not be fetched, while they cannot. */
  problem = null;
  /** The person's messages that the server has not confirmed. */
  outgoing = [];
  draft = { text: "", files: [] };

  #path;
  #timer;
  #pause = FIRST_PAUSE;
  #fetching = Promise.resolve();
  #sending = Promise.resolve();
  #wantedFrom = null;

  constructor(group) {
    super();
    this.group = group;
    this.#path = `/v1/groups/${encodeURIComponent(group)}/messages`;
  }

  /** One fetch at a time, so that an old reply never overwrites a newer one. */
  refresh() {
    this.#fetching = this.#fetching.then(() => this.#fetch());
    return this.#fetching;
  }

  showEarlier() {
    this.#wantedFrom = Math.max(this.earlier - MESSAGES_AT_A_TIME * 2, 0);
    return this.refresh();
  }

  /** `shown` is what stands for the message until it has arrived. `fields` are further fields of the form. */
  send({ text = "", shown = text, files = [], fields = [] }) {
    const message = { key: newKey(), text, shown, files, fields };
    this.outgoing.push(message);
    this.resend(message);
  }

  /** The server knows a message by its key, so one that arrived after all does not count twice. */
  resend(message) {
    Object.assign(message, { sent: 0, problem: null, stopper: new AbortController() });
    this.#sending = this.#sending.then(() => this.#deliver(message));
    this.dispatchEvent(new Event("sending"));
    window.dispatchEvent(new Event("unsent"));
    this.#changed();
  }

  /** Stops a message, and puts it back in the draft. */
  withdraw(message) {
    message.stopper.abort();
    this.#fail(message, "It was cancelled.");
    this.outgoing = this.outgoing.filter((each) => each !== message);
    this.draft = {
      text: [message.text, this.draft.text].filter(Boolean).join("\n"),
      files: [...message.files, ...this.draft.files],
    };
    this.#changed();
  }

  async #deliver(message) {
    if (message.problem || message.arrived) return;
    const form = new FormData();
    const files = message.files.map((file) => ["files", file]);
    for (const [name, value] of [["key", message.key], ["text", message.text], ...message.fields, ...files]) {
      form.append(name, value);
    }
    const onProgress = (share) => {
      message.sent = share;
      this.#changed();
    };
    try {
      await upload(`${this.#path}?latest=0`, form, { onProgress, signal: message.stopper.signal });
    } catch (error) {
      this.#fail(message, error.message);
      return;
    }
    Object.assign(message, { sent: 1, arrived: true });
    this.#pause = FIRST_PAUSE;
    await this.refresh();
    window.dispatchEvent(new Event("activity"));
  }

  /** Those behind it wait too, or a question would be answered from another table than the one sent before it. */
  #fail(message, problem) {
    if (message.problem) return;
    for (const later of this.outgoing.slice(this.outgoing.indexOf(message) + 1)) {
      if (!later.arrived) later.problem ??= "The message before it did not arrive.";
    }
    message.problem = problem;
    this.#changed();
    window.dispatchEvent(new Event("unsent"));
  }

  async #fetch() {
    clearTimeout(this.#timer);
    const arrived = this.outgoing.filter((each) => each.arrived);
    const start = this.#wantedFrom === null ? "" : `&start=${this.#wantedFrom}`;
    try {
      const found = await get(`${this.#path}?latest=${MESSAGES_AT_A_TIME}${start}`, {
        signal: AbortSignal.timeout(POLL_TIMEOUT),
      });
      Object.assign(this, found, { loaded: true, problem: null });
      this.#wantedFrom = Math.min(this.#wantedFrom ?? Infinity, found.earlier);
      this.outgoing = this.outgoing.filter((each) => !arrived.includes(each));
    } catch (error) {
      this.problem = error.message;
    }
    if (this.busy || this.problem) {
      this.#timer = setTimeout(() => this.refresh(), this.#pause);
      this.#pause = Math.min(this.#pause * 1.3, this.problem ? LONGEST_PAUSE_AFTER_FAILURE : LONGEST_PAUSE);
    }
    this.#changed();
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}
