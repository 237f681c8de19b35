// The panel in which a reading is corrected. The server makes the form and checks what comes back.

import { get } from "./api.js";
import { button, dialog, element, loadInto } from "./dom.js";

const MOST_TICKS = 12;

export function openForm({ id, label }, conversation) {
  const panel = element("div", { className: "scrolls" });
  dialog("Edit the question", null, panel, "editing");
  loadInto(panel, "the form", async () => {
    const { fields, kept } = await get(`/v1/groups/${encodeURIComponent(conversation.group)}/forms/${id}`);
    const drawn = fields.map((field) => ({ key: field.key, ...CONTROLS[field.kind](field) }));
    const close = () => panel.closest("dialog").close();

    function submit(event) {
      event.preventDefault();
      const values = JSON.stringify(Object.fromEntries(drawn.map(({ key, read }) => [key, read()])));
      conversation.send({ shown: label, fields: Object.entries({ button: id, values }) });
      close();
    }

    const run = element("button", { className: "primary" }, "Run");
    return element(
      "form",
      { onsubmit: submit },
      drawn.map((each) => each.node),
      kept && element("p", { className: "small-print" }, kept),
      element("div", { className: "choices" }, run, button("Cancel", close)),
    );
  });
}

const CONTROLS = { one, several, text };

function labelled(label, ...controls) {
  return element("label", { className: "field" }, element("span", {}, label), controls);
}

function menu(label, names, chosen, blank) {
  const options = names.map((name) => element("option", { value: name, selected: chosen.includes(name) }, name));
  return element("select", { ariaLabel: label }, blank && element("option", { value: "" }, blank), options);
}

function one({ label, options, chosen }) {
  const select = menu(label, options, chosen, !chosen.length && "None");
  return { node: labelled(label, select), read: () => [select.value] };
}

function text({ label, chosen, hint }) {
  const box = element("input", { type: "text", value: chosen[0] ?? "", ariaLabel: label });
  return { node: labelled(label, box, element("small", {}, hint)), read: () => [box.value] };
}

/** A short list is all ticks. A long one has ticks for what is chosen, and a menu that adds more. */
function several({ label, options, chosen }) {
  const ticks = element("div", { className: "options" });
  const boxes = new Map();

  function tick(name, checked) {
    if (!boxes.has(name)) {
      boxes.set(name, element("input", { type: "checkbox" }));
      ticks.append(element("label", {}, boxes.get(name), name));
    }
    boxes.get(name).checked = checked;
  }

  const isLong = options.length > MOST_TICKS;
  for (const name of isLong ? chosen : options) tick(name, chosen.includes(name));
  const more = isLong && menu(`Add to “${label}”`, options, [], "Add…");
  if (more) {
    more.onchange = () => {
      if (more.value) tick(more.value, true);
      more.value = "";
    };
  }
  return {
    node: element("fieldset", { className: "field" }, element("legend", {}, label), ticks, more),
    read: () => [...boxes.keys()].filter((name) => boxes.get(name).checked),
  };
}
