// The side list of conversations, each named by its files and its first question.

import { getPages } from "./api.js";
import { withUnsentWork } from "./conversation.js";
import { button, byId, element, fill, problem } from "./dom.js";
import { briefly } from "./words.js";

let listed = { items: [], more: false };
let failure = null;
let pages = 1;
let requests = 0;

/** Resolves to the conversations, the latest in use first. */
export async function refreshSidebar() {
  const request = ++requests;
  let found = listed;
  try {
    found = await getPages("/v1/conversations", pages, "group");
    failure = null;
  } catch (error) {
    failure = `I couldn't list your conversations. ${error.message}`;
  }
  if (request === requests) listed = found;
  drawSidebar();
  return found.items;
}

export function drawSidebar() {
  const unsent = withUnsentWork();
  const unlisted = unsent.filter(({ group }) => !listed.items.some((each) => each.group === group));
  const states = new Map(unsent.map((each) => [each.group, stateOf(each)]));
  fill(
    byId("conversations"),
    failure && problem(failure, refreshSidebar),
    [...unlisted.reverse().map(summaryOf), ...listed.items].map((each) => entry(each, states.get(each.group))),
    listed.more && button("Show older conversations", showOlder),
  );
  for (const link of byId("side").querySelectorAll("a")) {
    link.ariaCurrent = link.hash && link.hash === location.hash ? "page" : null;
  }
}

function stateOf({ outgoing }) {
  if (outgoing.some((each) => each.problem)) return "Not sent";
  return outgoing.length ? "Sending" : "Draft";
}

function summaryOf({ group, outgoing, draft }) {
  const { text, files } = outgoing[0] ?? draft;
  return { group, files: files.map((file) => file.name), question: text };
}

function showOlder() {
  pages += 1;
  refreshSidebar();
}

function entry({ group, files, question, active_at }, state) {
  return element(
    "a",
    { href: `#chat/${group}`, title: question },
    element("strong", {}, files.join(", ") || "No table"),
    element("small", {}, state ?? briefly(active_at)),
    element("span", {}, question || "No question yet"),
  );
}
