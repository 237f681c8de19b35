// Building elements. Everything goes in as text, never as markup.

const SVG = "http://www.w3.org/2000/svg";
const FIGURE = /^[-+]?[$€£¥]?[\d,]+(\.\d+)?%?$/;

export const byId = (id) => document.getElementById(id);

/** Children may be nested in lists. One that is false, null, undefined, 0 or "" is left out. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  fill(made, ...children);
  return made;
}

export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

export function icon(name) {
  const use = document.createElementNS(SVG, "use");
  use.setAttribute("href", `/page/icons.svg#${name}`);
  const picture = document.createElementNS(SVG, "svg");
  picture.classList.add("icon");
  picture.append(use);
  return picture;
}

export function button(content, onclick, properties = {}) {
  return element("button", { type: "button", onclick, ...properties }, content);
}

export function iconButton(name, label, onclick) {
  return button(icon(name), onclick, { className: "plain", ariaLabel: label, title: label });
}

/** What went wrong, with a way to try again if there is one. */
export function problem(words, retry) {
  return element("p", { className: "problem", role: "alert" }, words, retry && button("Try again", retry));
}

/** Columns of figures are set to the right. */
export function table({ title, header, rows }) {
  const isFigure = (cell) => cell === "" || FIGURE.test(cell);
  const classes = header.map((_, place) => (rows.every((cells) => isFigure(cells[place])) ? "figure" : ""));
  const row = (tag, cells) =>
    element(
      "tr",
      {},
      cells.map((cell, place) => element(tag, { className: classes[place] }, cell)),
    );
  const parts = [
    element("thead", {}, row("th", header)),
    element(
      "tbody",
      {},
      rows.map((cells) => row("td", cells)),
    ),
  ];
  return element(
    "div",
    { className: "grid" },
    title && element("p", { className: "caption" }, title),
    element("div", { className: "scrolls", tabIndex: 0 }, element("table", {}, parts)),
  );
}

export function dialog(title, tools, content, className) {
  const close = iconButton("close", "Close", () => box.close());
  const top = element("header", {}, element("h2", {}, title), tools, close);
  const box = element("dialog", { className, ariaLabel: title }, top, content);
  box.onclose = () => box.remove();
  box.addEventListener("click", (event) => event.target === box && box.close());
  document.body.append(box);
  box.showModal();
  close.focus();
}

/** Calls `load` once the element is near the screen, so that a long conversation does not fetch all that it has. */
export function whenNear(watched, load) {
  const observer = new IntersectionObserver(
    (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      load();
    },
    { scrollMargin: "600px" },
  );
  observer.observe(watched);
}

/** Fills the element with what `make` resolves to, or with its error and a way to try again. */
export async function loadInto(parent, what, make) {
  parent.ariaBusy = true;
  try {
    fill(parent, await make());
  } catch (error) {
    fill(
      parent,
      problem(`I couldn't load ${what}. ${error.message}`, () => loadInto(parent, what, make)),
    );
  }
  parent.ariaBusy = false;
}
