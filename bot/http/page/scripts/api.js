// Calls to the API. Every failure becomes an error whose message is for a person.

const UNREACHABLE = "dawbot can't be reached. Check your connection, and that it is running.";
export const PAGE = 100;

export class Refusal extends Error {
  constructor(status, body) {
    super(body?.detail ?? (status ? `dawbot's server answered with error ${status}.` : UNREACHABLE));
    this.status = status;
  }
}

function refusal(status, body) {
  if (status === 401) window.dispatchEvent(new Event("unauthorized"));
  return new Refusal(status, body);
}

export function newKey() {
  return [...crypto.getRandomValues(new Uint8Array(8))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Resolves to the body, read as `kind` says: "json" or "blob". */
async function call(path, kind, { token = sessionStorage.token, headers, ...options } = {}) {
  let response;
  try {
    response = await fetch(path, { ...options, headers: { ...headers, Authorization: `Bearer ${token}` } });
    if (response.ok) return await response[kind]();
  } catch {
    throw new Refusal(0);
  }
  throw refusal(response.status, await response.json().catch(() => null));
}

export const get = (path, options) => call(path, "json", options);
export const getFile = (path) => call(path, "blob");

export function post(path, body = {}) {
  return call(path, "json", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
}

/** Posts a form, telling `onProgress` what share has gone. `fetch` cannot report that. */
export function upload(path, form, { onProgress, signal }) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open("POST", path);
    request.setRequestHeader("Authorization", `Bearer ${sessionStorage.token}`);
    request.responseType = "json";
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onloadend = () => {
      if (request.status >= 200 && request.status < 300) resolve(request.response);
      else reject(refusal(request.status, request.response));
    };
    signal.onabort = () => request.abort();
    request.send(form);
  });
}

/** The first so many pages of a list, each item once, and whether there may be more. */
export async function getPages(path, pages, key) {
  const found = new Map();
  for (let page = 0; page < pages; page++) {
    const items = await get(`${path}${path.includes("?") ? "&" : "?"}offset=${page * PAGE}`);
    for (const item of items) found.set(item[key], item);
    if (items.length < PAGE) return { items: [...found.values()], more: false };
  }
  return { items: [...found.values()], more: true };
}
