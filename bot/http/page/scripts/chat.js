// Draws the conversation that is open.

import * as composer from "./composer.js";
import { byId, button, element, fill, icon } from "./dom.js";
import { showHeading, showView } from "./frame.js";
import { outgoingMessage, personsMessage } from "./person.js";
import { openPreview } from "./preview.js";
import { reply } from "./reply.js";
import * as scrolling from "./scrolling.js";
import { counted } from "./words.js";

const SHORT_QUESTION_PIXELS = 120;

let open = null;
/** By each message's id: its element, and the JSON that it was drawn from. */
let drawn = new Map();
let drawnOutgoing = new Map();
let drawnHeading = "";

export function showChat(conversation) {
  closeChat();
  open = conversation;
  open.addEventListener("change", draw);
  open.addEventListener("sending", followOwnMessage);
  showView("chat");
  composer.edit(open);
  scrolling.follow(null);
  draw();
  open.refresh();
}

export function closeChat() {
  open?.removeEventListener("change", draw);
  open?.removeEventListener("sending", followOwnMessage);
  open = null;
  drawn = new Map();
  drawnOutgoing = new Map();
  drawnHeading = "";
  composer.edit(null);
  fill(byId("messages"));
}

function followOwnMessage() {
  scrolling.follow(null);
}

function draw() {
  byId("welcome").hidden = !open.loaded || open.messages.length + open.outgoing.length > 0;
  byId("earlier").hidden = !open.earlier;
  byId("earlier").textContent = `Show earlier messages (${open.earlier.toLocaleString("en")})`;
  drawHeading();
  drawMessages();
  drawOutgoing();
  drawActivity();
  composer.showDraft();
  scrolling.settle();
}

function drawHeading() {
  const current = open.tables.find((each) => each.current);
  const heading = JSON.stringify([open.loaded, open.tables, open.messages.length > 0]);
  if (heading === drawnHeading) return;
  drawnHeading = heading;
  const { tables } = open;
  const others = tables.length > 1 ? `and ${counted(tables.length - 1, "other table")}` : "";
  const untitled = open.messages.length ? "Conversation" : "New conversation";
  const preview = current && button([icon("table"), "Preview"], () => openPreview(tables, current.dataset));
  showHeading(current?.name ?? (open.loaded ? untitled : ""), others, preview);
}

/** A message that has not changed keeps its element, and so its pictures, its ticks and the focus. */
function drawMessages() {
  const before = drawn;
  drawn = new Map();
  for (const said of open.messages) {
    const source = JSON.stringify(said);
    const kept = before.get(said.id);
    const made = () => (said.by_person ? personsMessage(said) : reply(said, open));
    drawn.set(said.id, kept?.source === source ? kept : { source, node: made() });
  }
  arrange(
    byId("messages"),
    [...drawn.values()].map((each) => each.node),
  );

  const lastKnown = open.messages.findLastIndex((said) => before.has(said.id));
  const replies = open.messages.slice(lastKnown + 1).filter((said) => !said.by_person);
  const firstAnswer = before.size ? replies.find((said) => said.outcome?.run) : null;
  const toRead = firstAnswer ?? replies.at(-1);
  if (toRead) scrolling.offer(() => withItsQuestion(drawn.get(toRead.id)?.node));
}

/** Where to start reading a reply: at the question before it, if that is short. */
function withItsQuestion(node) {
  let before = node?.previousElementSibling;
  if (before?.matches(".progress")) before = before.previousElementSibling;
  return before?.matches(".person") && before.offsetHeight < SHORT_QUESTION_PIXELS ? before : node;
}

function drawOutgoing() {
  const conversation = open;
  drawnOutgoing = new Map(
    open.outgoing.map((each) => [each, drawnOutgoing.get(each) ?? outgoingMessage(each, conversation)]),
  );
  for (const each of drawnOutgoing.values()) each.update();
  arrange(
    byId("outgoing"),
    [...drawnOutgoing.values()].map((each) => each.node),
  );
}

function drawActivity() {
  const waiting = open.busy || !open.loaded || open.outgoing.some((each) => !each.problem && each.sent >= 1);
  const words = open.problem ? `${open.problem} I will keep trying.` : waiting ? "Working" : "";
  const activity = byId("activity");
  if (activity.textContent === words) return;
  activity.className = open.problem ? "problem" : "working";
  fill(activity, words && element("span", {}, words));
}

/** Makes these the children, without moving one that is in its place already. */
function arrange(parent, nodes) {
  const wanted = new Set(nodes);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const node of nodes) {
    if (node === next) next = next.nextElementSibling;
    else parent.insertBefore(node, next);
  }
}

byId("example").onclick = () => open.send({ shown: "Try the example table", fields: [["example", true]] });
byId("earlier").onclick = () => {
  const first = open.messages[0].id;
  scrolling.hold(() => drawn.get(first)?.node);
  open.showEarlier();
};
document.addEventListener("visibilitychange", () => document.hidden || open?.refresh());
