// The list of runs.

import { getPages } from "./api.js";
import { button, element, loadInto } from "./dom.js";
import { newSheet } from "./frame.js";
import { dateAndTime } from "./words.js";

const STATUSES = {
  queued: "Waiting",
  running: "Running",
  answered: "Answered",
  paused: "Needed a decision",
  refused: "Could not be done",
  failed: "Failed",
  cancelled: "Stopped",
};

export function badge(status) {
  return element("span", { className: `badge ${status}` }, STATUSES[status]);
}

/** The answer's first sentence, or why there is none. */
export function outcomeOf(run) {
  const usual = {
    queued: "It is waiting for its turn.",
    running: run.progress || "It is running.",
    paused: `It stopped to ask: ${run.asks?.text}`,
    failed: `Something went wrong on dawbot's side. Its log has the cause under ${run.id}.`,
    cancelled: "It was stopped before it had an answer.",
  };
  return run.answer ?? run.reason ?? usual[run.status];
}

/** A run that a button or a program started has steps in place of a question, and its reading says more. */
export function titleOf(run) {
  return run.question && !run.in_daw ? run.question : run.reading;
}

function entry(run) {
  const title = titleOf(run);
  return element(
    "a",
    { className: "card", href: `#run/${run.id}` },
    element("strong", {}, title),
    run.status !== "answered" && badge(run.status),
    element("p", {}, outcomeOf(run)),
    title !== run.reading && element("small", {}, `Read as: ${run.reading}`),
    element("small", {}, [run.file, dateAndTime(run.created_at)].filter(Boolean).join(" · ")),
  );
}

export function showRuns() {
  const sheet = newSheet("Runs");

  function show(pages) {
    loadInto(sheet, "the runs", async () => {
      const { items, more } = await getPages("/v1/runs", pages, "id");
      if (!items.length)
        return element("p", { className: "quiet" }, "Nothing has run yet. Every answer will be listed here.");
      return [items.map(entry), more && button("Show older runs", () => show(pages + 1))];
    });
  }

  show(1);
}
