// The API's reference, drawn from its OpenAPI description.

import { element, loadInto, table } from "./dom.js";

const capitalised = (words) => words[0].toUpperCase() + words.slice(1).toLowerCase();
const unwrapped = (words) => words?.replace(/\s*\n\s*/g, " ");

/** What stands between backticks is code. */
function prose(words) {
  return (unwrapped(words) ?? "").split("`").map((part, place) => (place % 2 ? element("code", {}, part) : part));
}

function typeOf(schema) {
  if (schema.$ref) {
    const name = schema.$ref.split("/").at(-1);
    return element("a", { href: `#${name}` }, name);
  }
  if (schema.anyOf) return schema.anyOf.map((each, place) => [place && " or ", typeOf(each)]);
  if (schema.enum) return schema.enum.map((each) => JSON.stringify(each)).join(", ");
  if (schema.type === "array") return ["list of ", typeOf(schema.items ?? {})];
  if (schema.contentMediaType || schema.format === "binary") return "file";
  return schema.format ?? schema.type ?? "anything";
}

function field(name, schema, description, required) {
  const usual =
    schema.default === undefined || schema.default === "" ? "" : ` By default ${JSON.stringify(schema.default)}.`;
  const example = schema.examples ? ` For example ${JSON.stringify(schema.examples[0])}.` : "";
  const meaning = description ? [prose(description), description.endsWith(".") ? "" : "."] : [];
  return [
    [element("code", {}, name), required && element("small", {}, "required")],
    typeOf(schema),
    [meaning, usual, example],
  ];
}

function fields(title, rows) {
  return rows.length > 0 && table({ title, header: ["Name", "Type", "Meaning"], rows });
}

function properties(title, schema, { marksRequired }) {
  const isRequired = (name) => marksRequired && schema.required?.includes(name);
  return fields(
    title,
    Object.entries(schema.properties ?? {}).map(([name, each]) =>
      field(name, each, each.description, isRequired(name)),
    ),
  );
}

function route({ method, path, operation }, schemas) {
  const parameters = (operation.parameters ?? []).map((each) =>
    field(each.name, each.schema, each.description, each.required),
  );
  const [kind, body] = Object.entries(operation.requestBody?.content ?? {})[0] ?? [];
  const [status, response] = Object.entries(operation.responses).find(([code]) => code < 300);
  const returned = response.content?.["application/json"]?.schema;
  const heading = [
    element("b", {}, method.toUpperCase()),
    element("code", {}, path),
    element("span", {}, capitalised(operation.summary)),
  ];
  return element(
    "details",
    { className: "card" },
    element("summary", {}, heading),
    operation.description && element("p", {}, prose(operation.description)),
    fields("In the address", parameters),
    body && properties(`In the body, as ${kind}`, schemas[body.schema.$ref.split("/").at(-1)], { marksRequired: true }),
    element(
      "p",
      {},
      `Returns ${status} with `,
      returned ? typeOf(returned) : response.content ? "the file" : "no body",
      ".",
    ),
  );
}

function type([name, schema]) {
  return [
    element("h3", { id: name }, name),
    schema.description && element("p", {}, prose(schema.description)),
    schema.properties ? properties("", schema, { marksRequired: false }) : element("p", {}, typeOf(schema)),
  ];
}

async function reference() {
  const { paths, components } = await (await fetch("/openapi.json")).json();
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ method, path, operation })),
  );
  const tags = new Set(routes.map((each) => each.operation.tags[0]));
  const errors = Object.entries(routes[0].operation.responses).filter(([code]) => code >= 400);
  return [
    [...tags].map((tag) => [
      element("h2", {}, capitalised(tag)),
      routes.filter((each) => each.operation.tags[0] === tag).map((each) => route(each, components.schemas)),
    ]),
    element("h2", {}, "Errors"),
    element("p", {}, prose("An error's body has one field, `detail`, in words for a person.")),
    table({ header: ["Status", "Meaning"], rows: errors.map(([code, each]) => [code, prose(each.description)]) }),
    element("h2", {}, "Types"),
    Object.entries(components.schemas)
      .filter(([name]) => !name.startsWith("Body_"))
      .map(type),
  ];
}

loadInto(document.querySelector("main"), "the reference", reference);
