// What surrounds every view: the heading, the notice under it, and the side list's drawer on a phone.

import { byId, element, fill, iconButton } from "./dom.js";

/** "chat", or "sheet" for the other views. */
export function showView(id) {
  for (const view of ["chat", "sheet"]) byId(view).hidden = view !== id;
  byId("notice").hidden = true;
  showDrawer(false);
}

/** Shows an empty sheet. What is put in it after the person has gone elsewhere is never seen. */
export function newSheet(title) {
  const sheet = element("div", { className: "column" });
  showView("sheet");
  showHeading(title);
  fill(byId("sheet"), sheet);
  return sheet;
}

export function showHeading(title, aside, tools) {
  fill(byId("title"), title, aside && element("small", {}, ` ${aside}`));
  fill(byId("tools"), tools);
  document.title = title ? `${title} · dawbot` : "dawbot";
}

export function notify(words) {
  const notice = byId("notice");
  fill(
    notice,
    words,
    iconButton("close", "Dismiss", () => (notice.hidden = true)),
  );
  notice.hidden = false;
}

function showDrawer(isOpen) {
  byId("app").classList.toggle("drawer-open", isOpen);
  byId("menu").ariaExpanded = isOpen;
}

byId("menu").onclick = () => showDrawer(true);
byId("shade").onclick = () => showDrawer(false);
byId("side").addEventListener("click", (event) => event.target.closest("a") && showDrawer(false));
window.addEventListener("keydown", (event) => event.key === "Escape" && showDrawer(false));
