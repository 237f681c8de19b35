// The person's own messages: those that have arrived, and those on their way.

import { button, element, fill, icon } from "./dom.js";
import { counted } from "./words.js";

const MOST_FILES_NAMED = 6;

function bubble(text, names) {
  const chips = names
    .slice(0, MOST_FILES_NAMED)
    .map((name) => element("span", { className: "chip" }, icon("file"), element("span", {}, name)));
  const rest = names.length - chips.length;
  return [
    chips,
    rest && element("small", {}, `and ${counted(rest, "more file")}`),
    text.trim() && element("p", { dir: "auto" }, text),
  ];
}

export function personsMessage(said) {
  return element("article", { className: "person" }, bubble(said.text, said.notes));
}

/** Its `node`, and `update`, which shows how far it has got. */
export function outgoingMessage(message, conversation) {
  const state = element("div", { className: "sending" });
  const node = element(
    "article",
    { className: "person" },
    bubble(
      message.shown,
      message.files.map((file) => file.name),
    ),
    state,
  );
  const bar = element("progress", { max: 1, ariaLabel: "Upload" });
  const share = element("span");
  const withdraw = (label) => button(label, () => conversation.withdraw(message));
  const stages = {
    failed: () => [
      element("span", { className: "problem", role: "alert" }, `Not sent. ${message.problem}`),
      button("Try again", () => conversation.resend(message)),
      withdraw(message.text || message.files.length ? "Edit" : "Dismiss"),
    ],
    uploading: () => [bar, share, withdraw("Cancel")],
    reading: () => ["Uploaded. Reading it now."],
    plain: () => [],
  };
  let shown = null;

  function stage() {
    if (message.problem) return "failed";
    if (!message.files.length) return "plain";
    return message.sent < 1 ? "uploading" : "reading";
  }

  function update() {
    bar.value = message.sent;
    share.textContent = `${Math.floor(message.sent * 100)}%`;
    if (shown === stage()) return;
    shown = stage();
    fill(state, stages[shown]());
  }

  return { node, update };
}
