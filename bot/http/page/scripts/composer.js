// The box that a question is written in, and the ways of attaching a file. Each conversation has its own draft.

import { byId, element, fill, icon, iconButton } from "./dom.js";
import { notify } from "./frame.js";
import { size } from "./words.js";

const MOST_BYTES = 1e9;
const hasKeyboard = matchMedia("(hover: hover)").matches;
const text = byId("text");

let conversation = null;
let shownFiles = null;

export function edit(open) {
  conversation = open;
  if (conversation && hasKeyboard) text.focus();
}

export function showDraft() {
  const { draft } = conversation;
  if (text.value !== draft.text) text.value = draft.text;
  text.style.height = "auto";
  text.style.height = `${text.scrollHeight}px`;
  byId("send").disabled = !(draft.text.trim() || draft.files.length);
  if (shownFiles === draft.files) return;
  shownFiles = draft.files;
  fill(byId("attached"), draft.files.map(attachment));
}

function attachment(file) {
  const remove = () => setFiles(conversation.draft.files.filter((each) => each !== file));
  return element(
    "li",
    { className: "chip" },
    icon("file"),
    element("span", {}, file.name),
    element("small", {}, size(file.size)),
    iconButton("close", `Remove ${file.name}`, remove),
  );
}

function setFiles(files) {
  conversation.draft.files = files;
  showDraft();
}

function attach(chosen) {
  const files = [...conversation.draft.files, ...chosen];
  const bytes = files.reduce((total, file) => total + file.size, 0);
  if (bytes > MOST_BYTES)
    return notify(`That is ${size(bytes)}, and I can take 1 GB at a time. Try fewer rows or columns.`);
  setFiles(files);
  if (hasKeyboard) text.focus();
}

function send() {
  const { draft } = conversation;
  if (!(draft.text.trim() || draft.files.length)) return;
  conversation.draft = { text: "", files: [] };
  conversation.send(draft);
}

text.oninput = () => {
  conversation.draft.text = text.value;
  showDraft();
};
text.onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  send();
};
text.onpaste = (event) => {
  // Cells copied from a spreadsheet come with a picture of themselves, and the text is what was meant.
  const { files, types } = event.clipboardData;
  if (!files.length || types.includes("text/plain")) return;
  event.preventDefault();
  attach(files);
};
byId("composer").onsubmit = (event) => {
  event.preventDefault();
  send();
};
byId("attach").onclick = byId("choose").onclick = () => byId("files").click();
byId("files").onchange = ({ target }) => {
  attach(target.files);
  target.value = "";
};

// A file that is dropped anywhere is caught, or the browser would leave this page to show it.
const carriesFiles = (event) => event.dataTransfer.types.includes("Files");
window.ondragover = (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  byId("dropping").hidden = !conversation;
};
window.ondragleave = (event) => {
  if (!event.relatedTarget) byId("dropping").hidden = true;
};
window.ondrop = (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  byId("dropping").hidden = true;
  if (conversation) attach(event.dataTransfer.files);
  else notify("Open a conversation first, and drop the file there.");
};
