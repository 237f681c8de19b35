// One of dawbot's replies, with its controls.

import { button, element, icon, table } from "./dom.js";
import { file } from "./files.js";
import { openForm } from "./form.js";
import { firstRows } from "./preview.js";

/** The words, tables and files of an answer, as both a conversation and a run's page show them. */
export function answer({ text, reading, notes, grids, files }) {
  const hasMore = reading || notes.length || grids.length || files.length;
  return [
    element("p", { className: hasMore ? "headline" : "", dir: "auto" }, text),
    reading && element("p", { className: "reading", dir: "auto" }, reading),
    notes.length &&
      element(
        "ul",
        {},
        notes.map((note) => element("li", {}, note)),
      ),
    grids.map(table),
    files.map(file),
  ];
}

export function reply(said, conversation) {
  return element(
    "article",
    { className: said.progress ? "reply progress" : "reply" },
    answer(said),
    said.dataset && firstRows(said.dataset),
    smallPrint(said),
    controls(said, conversation),
  );
}

function smallPrint({ footer, outcome }) {
  const link = outcome?.run && element("a", { href: `#run/${outcome.run}` }, "How this was reached");
  // The link stands for the run's id, which an answer from before 0.3.0 has here.
  const words = link ? footer.replace(` · run ${outcome.run}`, "") : footer;
  return (words || link) && element("p", { className: "small-print" }, words, words && link && " · ", link);
}

function controls(said, conversation) {
  if (!said.buttons.length) return null;
  const ticks = said.options.map((_, place) => element("input", { type: "checkbox", value: place }));
  const options = said.options.map((label, place) => element("label", {}, ticks[place], label));

  function press({ id, label }, event) {
    const isOnItsWay = conversation.outgoing.some((each) => each.fields.some(([, value]) => value === id));
    if (isOnItsWay || event.detail > 1) return;
    const selected = ticks.filter((each) => each.checked).map((each) => ["selected", each.value]);
    conversation.send({ shown: label, fields: [["button", id], ...selected] });
  }

  const buttons = said.buttons.map((each) => {
    if (each.form) return button(each.label, () => openForm(each, conversation));
    if (said.pressed.includes(each.id))
      return button([icon("check"), each.label], null, { className: "pressed", disabled: true });
    return button(each.label, (event) => press(each, event), { className: each.primary ? "primary" : "" });
  });
  return [
    options.length && element("div", { className: "options" }, options),
    element("div", { className: "choices" }, buttons),
  ];
}
