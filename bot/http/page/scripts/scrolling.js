// Keeps the start of the newest reply in view while its charts load, until the person scrolls for themselves.

import { byId } from "./dom.js";

const ROOM_ABOVE = 16;
const NEAR_THE_END = 80;
const scroller = byId("scroller");

/** Gives the element to keep at the top. With none, the end of the conversation is kept in view. */
let target = null;
let gap = ROOM_ABOVE;
let following = true;
let holding = false;
let atTheEnd = false;
let lastSet = 0;

export function follow(find) {
  [target, gap, following, holding] = [find, ROOM_ABOVE, true, false];
  byId("unseen").hidden = true;
  settle();
}

/** Keeps an element just where it is, while messages are put in above it. */
export function hold(find) {
  [target, gap, following, holding] = [find, distanceFromTop(find()), true, true];
  lastSet = scroller.scrollTop;
}

/** Goes to a new reply, unless the person has gone back to read something else. */
export function offer(find) {
  if (following ? !holding : atTheEnd) return follow(find);
  Object.assign(byId("unseen"), { hidden: false, onclick: () => follow(find) });
}

export function settle() {
  if (!following) return;
  const node = target?.();
  scroller.scrollTop = node ? scroller.scrollTop + distanceFromTop(node) - gap : scroller.scrollHeight;
  lastSet = scroller.scrollTop;
}

function distanceFromTop(node) {
  return node.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
}

scroller.addEventListener("scroll", () => {
  const fromTheEnd = scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop;
  // The browser scrolls too, when the conversation has become shorter than where it was scrolled to.
  const byThePage = Math.abs(scroller.scrollTop - lastSet) < 2 || (fromTheEnd < 2 && scroller.scrollTop < lastSet);
  if (following && byThePage) return;
  following = holding = false;
  atTheEnd = fromTheEnd < NEAR_THE_END;
  if (atTheEnd) byId("unseen").hidden = true;
});

const resizing = new ResizeObserver(settle);
resizing.observe(byId("thread"));
resizing.observe(scroller);
