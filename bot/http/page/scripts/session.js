// Signing in and out. The token is kept for this tab alone.

import { get } from "./api.js";
import { byId } from "./dom.js";

const QUOTES_AND_SPACE = /^[\s\p{Quotation_Mark}`\u200b]+|[\s\p{Quotation_Mark}`\u200b]+$/gu;
const SENDABLE = /^[\x20-\x7e]+$/;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const NOT_ACCEPTED = "That token was not accepted. Check that you copied all of it.";
const OLD_LINK = "That link no longer works. Use the one that dawbot printed at its latest start.";
const NOT_A_TOKEN =
  "That has a character that no token has, such as a curly quote. Copy it again from where it was made.";

/** Loads the page afresh, so that no draft, attachment or answer is left for the next person. */
export function signOut(reason) {
  sessionStorage.clear();
  if (reason) sessionStorage.reason = reason;
  location.replace("/");
}

/** Resolves once there is a token, which may take a person's signing in. */
export async function signedIn() {
  const linked = tokenInLink();
  const reason = sessionStorage.reason;
  sessionStorage.removeItem("reason");
  if (linked) {
    if (await problemWith(linked)) await askForToken(OLD_LINK);
  } else if (!SENDABLE.test(sessionStorage.token ?? "")) {
    await askForToken(reason);
  }
  window.addEventListener("unauthorized", () =>
    signOut("You have been signed out, as your token is no longer accepted."),
  );
}

// A link that is pasted over this page's address changes only the part after the "#", which loads nothing.
window.addEventListener("hashchange", () => location.hash.startsWith("#token=") && location.reload());

/** Only on this machine: elsewhere, a stranger's link could sign someone in to the stranger's account. */
function tokenInLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) history.replaceState(null, "", "/");
  return LOOPBACK.test(location.hostname) ? token : null;
}

/** Null for a good token, which is then kept. */
async function problemWith(typed) {
  const candidates = new Set([typed.replace(QUOTES_AND_SPACE, ""), typed.trim()].filter((each) => SENDABLE.test(each)));
  for (const token of candidates) {
    try {
      await get("/v1/groups", { token });
      sessionStorage.token = token;
      return null;
    } catch (error) {
      if (error.status !== 401) return error.message;
    }
  }
  return candidates.size ? NOT_ACCEPTED : NOT_A_TOKEN;
}

function askForToken(firstProblem) {
  const form = byId("sign-in");
  const tell = (problem) => Object.assign(byId("sign-in-problem"), { textContent: problem ?? "", hidden: !problem });
  tell(firstProblem);
  form.hidden = false;
  byId("token").focus();
  return new Promise((resolve) => {
    form.onsubmit = async (event) => {
      event.preventDefault();
      const problem = await problemWith(byId("token").value);
      tell(problem);
      if (problem) return;
      form.reset();
      form.hidden = true;
      resolve();
    };
  });
}
