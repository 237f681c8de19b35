// Starts the page, and shows the view that the address names: #chat/GROUP, #runs or #run/ID.

import { newKey } from "./api.js";
import { closeChat, showChat } from "./chat.js";
import { anythingIsSending, conversationOf } from "./conversation.js";
import { byId } from "./dom.js";
import { showRun } from "./run.js";
import { showRuns } from "./runs.js";
import { signedIn, signOut } from "./session.js";
import { drawSidebar, refreshSidebar } from "./sidebar.js";

const GROUP = /^[A-Za-z0-9][\w.-]{0,63}$/;
const newGroup = () => `chat-${newKey()}`;

async function route() {
  const [view, id] = location.hash.slice(1).split("/");
  for (const each of document.querySelectorAll("dialog")) each.close();
  closeChat();
  drawSidebar();
  if (view === "runs") showRuns();
  else if (view === "run" && id) showRun(id);
  else if (view === "chat" && GROUP.test(id ?? "")) showChat(conversationOf(id));
  else if (!view.startsWith("token=")) await openLatest();
}

async function openLatest() {
  const asked = location.hash;
  const [latest] = await refreshSidebar();
  if (location.hash === asked) location.replace(`#chat/${latest?.group ?? newGroup()}`);
}

await signedIn();
byId("app").hidden = false;
byId("new").onclick = () => (location.hash = `chat/${newGroup()}`);
byId("sign-out").onclick = () => signOut();
window.addEventListener("hashchange", route);
window.addEventListener("activity", refreshSidebar);
window.addEventListener("unsent", drawSidebar);
window.onbeforeunload = (event) => {
  if (sessionStorage.token && anythingIsSending()) event.preventDefault();
};
refreshSidebar();
route();
