// A look at a table as dawbot has read it.

import { get } from "./api.js";
import { button, dialog, element, icon, loadInto, table, whenNear } from "./dom.js";
import { counted } from "./words.js";

const ROWS_IN_A_REPLY = 4;
const ROWS_A_PAGE = 50;
const SIGNIFICANT_DIGITS = 12;

function written(cell) {
  if (typeof cell === "number" && !Number.isInteger(cell)) return String(Number(cell.toPrecision(SIGNIFICANT_DIGITS)));
  return String(cell ?? "");
}

async function rowsOf(id, offset, limit) {
  const { columns, rows } = await get(`/v1/datasets/${id}/rows?offset=${offset}&limit=${limit}`);
  return { header: columns, rows: rows.map((cells) => cells.map(written)) };
}

/** The top of a table, for the reply that introduces it. */
export function firstRows(id) {
  const box = element("div", { className: "first-rows", ariaBusy: true });
  const more = button([icon("table"), "See more rows"], () => openPreview([], id));
  whenNear(box, () => loadInto(box, "the first rows", async () => [table(await rowsOf(id, 0, ROWS_IN_A_REPLY)), more]));
  return box;
}

/** `tables` are those to choose among. */
export function openPreview(tables, id) {
  const body = element("div", { className: "pages" });
  const options = tables.map((each) =>
    element("option", { value: each.dataset, selected: each.dataset === id }, each.name),
  );
  const chooser = element("select", { ariaLabel: "Table", onchange: () => show(chooser.value, 0) }, options);
  let latest;

  // Waits for the latest request, so that a slow one cannot draw another table over it.
  function show(dataset, offset) {
    loadInto(body, "the table", async () => {
      latest = page(dataset, offset, show);
      await latest;
      return latest;
    });
  }

  dialog("Preview", tables.length > 1 && chooser, body, "preview");
  show(id, 0);
}

async function page(id, offset, show) {
  const [dataset, { header, rows }] = await Promise.all([get(`/v1/datasets/${id}`), rowsOf(id, offset, ROWS_A_PAGE)]);
  const headings = header.map((name, place) => {
    const { kind, missing } = dataset.columns[place];
    return [name, element("small", {}, kind, missing && `, ${missing.toLocaleString("en")} missing`)];
  });
  const numbered = rows.map((cells, place) => [String(offset + place + 1), ...cells]);
  const cut = header.length < dataset.columns.length ? ` The first ${header.length} columns are shown.` : "";
  const about = `${dataset.name}: ${counted(dataset.rows, "row")} and ${counted(dataset.columns.length, "column")}.${cut}`;
  return [
    table({ header: ["Row", ...headings], rows: numbered }),
    element(
      "footer",
      {},
      element("span", { className: "quiet" }, about),
      button("Previous", () => show(id, offset - ROWS_A_PAGE), { disabled: offset === 0 }),
      button("Next", () => show(id, offset + ROWS_A_PAGE), { disabled: offset + ROWS_A_PAGE >= dataset.rows }),
    ),
  ];
}
