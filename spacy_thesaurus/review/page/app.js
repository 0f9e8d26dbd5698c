// The list of rows, the selection, and the keys.
import { ACTIONS, acceptance } from "./actions.js";
import { ask, latestOnly, Refusal } from "./api.js";
import { chooseConfident, chooseNode, isComposing, showKeys } from "./dialogs.js";
import { detailView, element, optionsOf, outcome, rowView } from "./views.js";
import { labelOf, language, percent, switchLanguage, word } from "./words.js";

const STATUSES = ["open", "placed", "unsure", "abbreviation", "outside", "listed", "modified", "lapsed", "accepted", "rejected"];
const ROWS_AHEAD = 15;
const RETRY_MILLISECONDS = 250;
const $ = (id) => document.getElementById(id);
const askPage = latestOnly();

let rows = [];
let at = 0;
let branch = null;
let summary = { total: 0, decided: 0, undoable: 0, progress: 1 };
let detail = null;
let detailAsked = Promise.resolve(null);
let pagesAsked = 0;
// Writes go one after another, so that an undo never overtakes its decision.
let writes = Promise.resolve();
const unsaved = new Set();

const filter = () => ({ status: $("status").value || "open", branch: branch?.id ?? "", text: $("search").value });

function tell(text, isError = false) {
  $("message").textContent = $("message").title = text;
  $("message").className = isError ? "error" : "";
}

function showSummary() {
  $("tally").textContent = word("tally", summary.total, summary.decided) + (summary.progress < 1 ? word("working", percent(summary.progress)) : "");
  $("who").textContent = summary.model ? `${summary.model} · ${summary.reviewer}` : "";
  $("branch").textContent = branch ? labelOf(branch) : word("allBranches");
  $("undo").disabled = !summary.undoable;
  $("bulk").disabled = ["accepted", "rejected"].includes(filter().status);
  $("empty").hidden = rows.length > 0 || summary.progress < 1 || !summary.model;
  $("empty").textContent = word(summary.learned ? "empty" : "nothingLearned");
}

function lineOf(n) {
  return Object.assign(rowView(rows[n]), { id: `row-${n}`, ariaSelected: n === at, onclick: () => select(n) });
}

function showPanel() {
  const row = rows[at];
  $("detail").replaceChildren(...(row ? detailView(row, detail, (choice) => decideOn(row, choice)) : []));
  const button = (name, key, onclick) => element(`button.${name}`, { onclick }, word(name), element("kbd", key));
  const offered = row?.open ? ACTIONS.filter((action) => !action.when || action.when(row)) : [];
  const buttons = offered.map((action) => button(action.name, action.key, () => act(action)));
  if (row?.decision || row?.lapsed || row?.not_abbreviation) buttons.push(button("reopen", "R", () => undo(row.text)));
  $("actions").replaceChildren(...buttons);
  $("panel").ariaBusy = Boolean(row) && !detail;
}

function update(row) {
  const n = indexOf(row);
  if (n < 0) return;
  if (!["accepted", "rejected"].includes(filter().status)) summary.total += row.open - rows[n].open;
  rows[n] = row;
  $("rows").children[n].replaceWith(lineOf(n));
}

function select(n) {
  const lines = $("rows").children;
  if (lines[at]) lines[at].ariaSelected = false;
  at = Math.max(0, Math.min(n, rows.length - 1));
  detail = null;
  showPanel();
  if (!rows[at]) return;
  lines[at].ariaSelected = true;
  lines[at].scrollIntoView({ block: "nearest" });
  $("rows").setAttribute("aria-activedescendant", lines[at].id);
  loadDetail(rows[at]);
  loadMoreIfNear();
}

function loadDetail(row) {
  // While a key is held down, the rows that it passes are not asked for.
  const asked = (detailAsked = detailAsked.catch(() => null).then(async () => {
    const answer = asked === detailAsked && (await ask("detail", { term: row.text }));
    if (asked !== detailAsked || rows[at]?.key !== row.key) return null;
    detail = answer;
    if (answer.row && !unsaved.has(row.key)) update(answer.row);
    showPanel();
    if (answer.waiting) setTimeout(() => detail === answer && loadDetail(row), RETRY_MILLISECONDS);
    return answer;
  }));
}

async function loadPage(afresh) {
  const last = afresh ? null : rows.at(-1);
  pagesAsked++;
  const answer = await askPage("page", { ...filter(), after: last && [last.documents, last.key] }).finally(() => pagesAsked--);
  if (!answer) return;
  const from = last ? rows.length : 0;
  const { rows: added, ...rest } = answer;
  [rows, summary] = [[...rows.slice(0, from), ...added], rest];
  if (!from) $("rows").replaceChildren();
  $("rows").append(...added.map((_, n) => lineOf(from + n)));
  showSummary();
  if (!from) select(0);
}

function nearTheEnd() {
  const { scrollTop, scrollHeight, clientHeight } = $("rows");
  return at + ROWS_AHEAD >= rows.length || scrollTop + 1.5 * clientHeight >= scrollHeight;
}

function loadMoreIfNear() {
  if (summary.more && !pagesAsked && nearTheEnd()) loadPage(false);
}

/** While proposals are still being made, more rows may pass the filter. They all come after those shown. */
async function followProgress() {
  if (summary.progress === 1 || pagesAsked) return;
  if (nearTheEnd()) return loadPage(false);
  const { total, progress } = await ask("page", { ...filter(), limit: 0 });
  Object.assign(summary, { total, progress, more: true });
  showSummary();
}

function write(name, request, then) {
  const done = writes.then(async () => {
    const { rows: changed, ...tally } = await ask(name, request);
    changed.forEach(update);
    Object.assign(summary, tally);
    showSummary();
    await then(changed);
  });
  writes = done.catch(() => null);
  return done;
}

const indexOf = (row) => rows.findIndex((other) => other.key === row.key);

function moveOn() {
  const next = rows.findIndex((row, n) => n > at && row.open && !unsaved.has(row.key));
  if (next >= 0) select(next);
}

/** Moves on at once, and comes back to the row if its decision is refused. */
async function decideOn(row, choice) {
  if (unsaved.has(row.key)) return;
  unsaved.add(row.key);
  if (choice.verb !== "not_abbreviation") moveOn();
  try {
    await write("decide", { choices: [{ term: row.text, ...choice }] }, (changed) => {
      const { decision } = changed.find((other) => other.key === row.key) ?? {};
      tell(`${row.text}: ${decision ? outcome(decision) : word("notAbbreviation")}`);
      if (at === indexOf(row)) select(at);
    });
  } catch (error) {
    if (indexOf(row) >= 0) select(indexOf(row));
    throw error;
  } finally {
    unsaved.delete(row.key);
  }
}

async function act(action) {
  const row = rows[at];
  if (!row?.open || (action.when && !action.when(row))) return;
  const shown = action.needsDetail ? await detailAsked : {};
  const choice = shown && !document.querySelector("dialog") && (await action.ask(row, shown));
  $("rows").focus();
  if (choice) await decideOn(row, choice);
}

function undo(term) {
  return write("undo", { term }, async (changed) => {
    if (!changed.length) return;
    tell(word("undone", changed.map((row) => row.text).join("、")));
    if (changed.some((row) => row.open && indexOf(row) < 0)) await loadPage(true);
    select(changed.map(indexOf).find((n) => n >= 0) ?? at);
  });
}

async function acceptConfident() {
  if ($("bulk").disabled) return;
  await writes;
  const chosen = await chooseConfident(filter());
  $("rows").focus();
  if (!chosen) return;
  await write("decide", { choices: chosen.map((row) => ({ term: row.text, ...acceptance(row) })) }, () => tell(word("didMany", chosen.length)));
  await loadPage(true);
}

async function filterByBranch() {
  const node = await chooseNode(word("chooseBranch"), branch, word("allBranches"));
  $("rows").focus();
  if (!node) return;
  branch = node.id ? node : null;
  await loadPage(true);
}

function help() {
  const others = [["R", "reopen"], ["U", "undo"], ["G", "bulk"], ["F", "chooseBranch"], ["/", "search"]];
  showKeys([["↓ ↑ J K", "move"], ["1 – 9", "acceptNth"], ...ACTIONS.map(({ key, name }) => [key, name]), ...others]);
}

function acceptOption(n) {
  const option = rows[at]?.open && detail && optionsOf(detail)[n];
  if (option) decideOn(rows[at], option.choice);
}

const MOVES = { ArrowDown: 1, J: 1, ArrowUp: -1, K: -1, PageDown: 10, PageUp: -10 };
const KEYS = {
  ...Object.fromEntries(ACTIONS.map((action) => [action.key, () => act(action)])),
  ...Object.fromEntries([..."123456789"].map((digit) => [digit, () => acceptOption(digit - 1)])),
  U: () => undo(),
  R: () => rows[at] && undo(rows[at].text),
  G: acceptConfident,
  F: filterByBranch,
  "/": () => $("search").select(),
  "?": help,
};

document.onkeydown = (event) => {
  if (!event.target.isConnected || document.querySelector("dialog")) return;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target === $("search")) {
    if (["Enter", "Escape", "ArrowDown"].includes(event.key) && !isComposing(event)) $("rows").focus();
    return;
  }
  if (event.target === $("status") || (event.key === "Enter" && event.target.matches("button"))) return;
  // With kana input on, the key's place says which letter was meant.
  const typed = /^[ -~]+$/.test(event.key) && event.key !== "Process" ? event.key : event.code.replace(/^Key|^Digit/, "");
  const key = typed.length === 1 ? typed.toUpperCase() : typed;
  if (!(key in MOVES || key in KEYS)) return;
  event.preventDefault();
  if (key in MOVES) select(at + MOVES[key]);
  else if (!event.repeat) KEYS[key](); // a held key must not decide on rows that nobody has seen
};

function showWords() {
  document.documentElement.lang = language;
  document.title = `${word("title")} – spacy-thesaurus`;
  for (const each of document.querySelectorAll("[data-word]")) each.textContent = word(each.dataset.word);
  for (const each of document.querySelectorAll("[data-label]")) each.ariaLabel = word(each.dataset.label);
  $("search").placeholder = $("search").ariaLabel = word("searchQueue");
  const { status } = filter();
  $("status").replaceChildren(...STATUSES.map((name) => new Option(word(name), name, false, name === status)));
  $("rows").replaceChildren(...rows.map((_, n) => lineOf(n)));
  tell("");
  showSummary();
  showPanel();
}

window.onunhandledrejection = (event) => {
  tell(event.reason.message, true);
  if (event.reason instanceof Refusal) event.preventDefault();
};
window.onbeforeunload = (event) => {
  if (unsaved.size) event.preventDefault();
};
// After a click the keys go on working on the list, and Enter does not press that button again.
document.onclick = (event) => {
  if (event.detail && event.target.closest("button") && !document.querySelector("dialog")) $("rows").focus();
};
$("search").oninput = () => loadPage(true);
$("status").onchange = () => {
  $("rows").focus();
  loadPage(true);
};
$("rows").onscroll = loadMoreIfNear;
$("branch").onclick = filterByBranch;
$("bulk").onclick = acceptConfident;
$("undo").onclick = () => undo();
$("help").onclick = help;
$("language").onclick = () => {
  switchLanguage();
  showWords();
};
showWords();
$("rows").focus();
setInterval(followProgress, 700);
loadPage(true);
