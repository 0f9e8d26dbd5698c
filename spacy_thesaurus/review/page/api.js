import { language, word } from "./words.js";

/** An error whose message is meant for the reviewer. */
export class Refusal extends Error {}

/** Returns the server's answer, or throws a Refusal. */
export async function ask(name, request = {}) {
  const response = await fetch(`api/${name}`, { method: "POST", body: JSON.stringify(request) }).catch(() => null);
  if (!response || response.status === 403) throw new Refusal(word("offline"));
  if (response.ok) return response.json();
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  throw new Refusal(word("failed", (language === "ja" && answer.japanese) || answer.error));
}

/** Returns an `ask` whose answer is null when a later question has overtaken it. */
export function latestOnly() {
  let asked = 0;
  return async (name, request) => {
    const turn = ++asked;
    const answer = await ask(name, request);
    return turn === asked ? answer : null;
  };
}
