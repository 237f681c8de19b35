// A reply's charts and files. They need the token, so each is fetched here and not by its address.

import { getFile } from "./api.js";
import { button, dialog, element, fill, icon, loadInto, problem, whenNear } from "./dom.js";

const REVOKING_DELAY = 60_000;

export function file(saved) {
  return saved.name.endsWith(".png") ? chart(saved) : download(saved);
}

function save(content, name) {
  // As plain bytes, so that the browser saves an SVG and does not open it as a page of ours.
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), REVOKING_DELAY);
}

/** A picture that has loaded. It holds its own copy, so the address is given up at once. */
async function picture(content, alt) {
  const image = element("img", { alt, src: URL.createObjectURL(content) });
  try {
    await image.decode();
  } catch {
    throw new Error("It arrived damaged.");
  } finally {
    URL.revokeObjectURL(image.src);
  }
  return image;
}

function chart({ name, title, url }) {
  const figure = element("figure", { className: "chart", ariaBusy: true });

  async function content() {
    const bytes = await getFile(url);
    const image = await picture(bytes, title);
    const saving = () => button([icon("download"), "Download"], () => save(bytes, name));

    async function enlarge() {
      const large = await picture(bytes, title);
      // A phone shows it at its full width already.
      large.classList.toggle("zoomed", matchMedia("(max-width: 760px)").matches);
      large.onclick = () => large.classList.toggle("zoomed");
      dialog(title, saving(), element("div", { className: "scrolls" }, large), "enlarged");
    }

    image.onclick = enlarge;
    return [image, element("figcaption", {}, button([icon("enlarge"), "Enlarge"], enlarge), saving())];
  }

  whenNear(figure, () => loadInto(figure, "this chart", content));
  return figure;
}

function download({ name, title, url }) {
  const trouble = element("div");
  const label = element("span", {}, element("strong", {}, title), element("small", {}, name));
  const control = button([icon("download"), label], fetchAndSave, {
    className: "download",
    ariaLabel: `Download ${name}`,
  });

  async function fetchAndSave() {
    control.disabled = true;
    fill(trouble);
    try {
      save(await getFile(url), name);
    } catch (error) {
      fill(trouble, problem(`I couldn't download ${name}. ${error.message}`, fetchAndSave));
    }
    control.disabled = false;
  }

  return element("div", { className: "file" }, control, trouble);
}
