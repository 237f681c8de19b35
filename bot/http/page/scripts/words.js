// Numbers, sizes and times as people read them.

export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function size(bytes) {
  if (bytes < 1e6) return `${Math.ceil(bytes / 1e3)} kB`;
  return `${(bytes / 1e6).toFixed(bytes < 1e7 ? 1 : 0)} MB`;
}

export function dateAndTime(moment) {
  return new Date(moment).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

/** The time of day for today, and otherwise the date. */
export function briefly(moment) {
  const then = new Date(moment);
  if (then.toDateString() === new Date().toDateString()) return then.toLocaleTimeString([], { timeStyle: "short" });
  const year = then.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return then.toLocaleDateString([], { day: "numeric", month: "short", year });
}

/** A conversation's name, from what the API says of it. */
export function nameOf({ files, question }) {
  return [files.join(", "), question].filter(Boolean).join(": ") || "Empty conversation";
}
