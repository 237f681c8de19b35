// One run: what it found, how, and against another.

import { get, getPages, post } from "./api.js";
import { button, element, fill, icon, loadInto, problem, table } from "./dom.js";
import { file } from "./files.js";
import { newSheet } from "./frame.js";
import { answer } from "./reply.js";
import { badge, outcomeOf, titleOf } from "./runs.js";
import { dateAndTime, nameOf } from "./words.js";

const WAIT_SECONDS = 2;
const isUnfinished = (run) => ["queued", "running"].includes(run.status);

export function showRun(id) {
  const sheet = newSheet("Run");

  function show(wait) {
    loadInto(sheet, "this run", async () => {
      const run = await get(`/v1/runs/${encodeURIComponent(id)}?wait=${wait}`);
      const conversation = await get(`/v1/conversations/${run.group}`);
      if (isUnfinished(run) && sheet.isConnected) setTimeout(() => show(WAIT_SECONDS));
      return page(run, conversation);
    });
  }

  show(0);
}

function section(title, ...content) {
  return element("section", { className: "card" }, element("h3", {}, title), content);
}

function page(run, conversation) {
  const { result } = run;
  const facts = [
    ["Status", badge(run.status)],
    ["Table", run.file],
    ["Read as", titleOf(run) !== run.reading && run.reading],
    ["Model", result?.model],
    ["Date", dateAndTime(run.created_at)],
    ["Conversation", element("a", { href: `#chat/${run.group}` }, nameOf(conversation))],
  ];
  const listed = facts
    .filter(([, value]) => value)
    .map(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]);
  return [
    element("h2", {}, titleOf(run)),
    element("dl", {}, listed),
    actions(run),
    result
      ? section("Answer", answer({ ...result, grids: result.tables }))
      : section("No answer", element("p", {}, outcomeOf(run))),
    result && [steps(result), technical(run)],
  ];
}

function actions(run) {
  const below = element("div");

  async function attempt(action) {
    fill(below);
    try {
      await action();
    } catch (error) {
      // A 409 here says what would be published or called, which takes a yes.
      const needsYes = error.status === 409 && error.message.includes('"yes": true');
      if (!needsYes) return fill(below, problem(error.message));
      const asked = error.message.replace(/ To agree.*/, "");
      fill(
        below,
        section(
          "Go ahead?",
          element("p", {}, asked),
          button("Yes, go ahead", () => attempt(() => rerun(true))),
        ),
      );
    }
  }

  async function rerun(yes) {
    const again = await post(`/v1/runs/${run.id}/rerun`, { yes });
    if (below.isConnected) location.hash = `run/${again.id}`;
  }

  const offered = [
    run.result && button([icon("again"), "Rerun"], () => attempt(() => rerun(false))),
    run.result && button("Compare", () => loadInto(below, "the other runs", () => comparison(run))),
    isUnfinished(run) && button("Stop", () => attempt(() => post(`/v1/runs/${run.id}/stop`))),
  ];
  return [element("div", { className: "choices" }, offered), below];
}

async function comparison(run) {
  const [counterpart, { items }] = await Promise.all([
    get(`/v1/runs/${run.id}/counterpart`),
    getPages(`/v1/runs?group=${run.group}`, Infinity, "id"),
  ]);
  const others = items.filter((each) => each.status === "answered" && each.id !== run.id);
  if (!others.length)
    return section("Compare", element("p", {}, "This conversation has no other answer to compare it with."));
  const named = (each) => `${dateAndTime(each.created_at)} · ${each.file} · ${titleOf(each)}`;
  const options = others.map((each) =>
    element("option", { value: each.id, selected: each.id === counterpart?.id }, named(each)),
  );
  const unchosen = element("option", { value: "", selected: !counterpart, disabled: true }, "Choose a run");
  const chooser = element("select", { ariaLabel: "The run to compare with", onchange: compare }, unchosen, options);
  const outcome = element("div");

  function compare() {
    const other = others.find((each) => each.id === chooser.value);
    fill(outcome, element("div"));
    if (other) loadInto(outcome.firstChild, "the comparison", () => differences(run, other));
  }

  compare();
  return section("Compare", chooser, outcome);
}

async function differences(run, other) {
  const [text, ...notes] = (await get(`/v1/runs/${run.id}/graph?since=${other.id}`)).changes;
  const graph = {
    name: "changes.png",
    title: "What changed, as a graph",
    url: `/v1/runs/${run.id}/graph.png?since=${other.id}`,
  };
  return answer({ text, notes: [...notes, `That run's answer: ${other.answer}`], grids: [], files: [graph] });
}

function steps(result) {
  const list = (items) =>
    element(
      "ol",
      {},
      items.map((words) => element("li", {}, words)),
    );
  const earlier = result.earlier_changes;
  return [
    earlier.length && section("Earlier changes to the table", list(earlier)),
    section("Steps", list(result.steps_in_words)),
  ];
}

function technical({ id, result }) {
  const fixed = (value) => value?.toFixed(2) ?? "";
  const rows = result.steps.map((step, place) => [
    String(place + 1),
    fixed(step.seconds),
    fixed(step.cpu_seconds),
    (step.memory_bytes / 1e6).toFixed(),
    fixed(step.joules),
  ]);
  return element(
    "details",
    { className: "card" },
    element("summary", {}, "Graph, costs and provenance"),
    file({ name: `graph-${id}.png`, title: "The steps, as a graph", url: `/v1/runs/${id}/graph.png` }),
    table({
      title: "What each step cost",
      header: ["Step", "Seconds", "Processor seconds", "Memory, MB", "Joules, estimated"],
      rows,
    }),
    element("p", { className: "caption" }, "The same in DAW, which dawbot run accepts"),
    element("pre", {}, result.daw),
    file({
      name: `provenance-${id}.json`,
      title: "The provenance, as W3C PROV-JSON",
      url: `/v1/runs/${id}/provenance`,
    }),
  );
}
