// Rows and their details as elements. Strings only ever become text nodes, never markup.
import { labelOf, language, percent, word } from "./words.js";

/** `element("span.muted", {title: "…"}, "text", child)`. Children that are false or null are skipped. */
export function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  if (children[0]?.constructor === Object) Object.assign(made, children.shift());
  made.append(...children.flat().filter(Boolean));
  return made;
}

const japanese = (selector, text) => element(selector, { lang: "ja" }, text);
const clipped = (selector, text) => element(selector, { lang: "ja", title: text }, text);

export function nodeName(node) {
  const label = labelOf(node);
  // People know a node by a short code such as I42, but a label that is only a code needs sample terms.
  const hasCode = /^[\w.:-]{1,14}$/.test(node.id) && /\d/.test(node.id);
  return element(
    "span.node",
    { title: label },
    element("span.label", label),
    hasCode && label !== node.id && element("span.id", node.id),
    hasCode && label === node.id && japanese("span.samples", node.samples.join("、")),
  );
}

export function nodeWithPath(node, subtrees = {}) {
  const steps = node.path.map((step) => labelOf(step) + (subtrees[step.id] ? ` ${percent(subtrees[step.id])}` : ""));
  const name = nodeName(node);
  if (!name.querySelector(".samples")) name.append(japanese("span.samples", node.samples.join("、")));
  return element("span.stack", name, steps.length > 0 && element("span.path", steps.join(" › ")));
}

function meter(probability) {
  const fill = element("i");
  fill.style.width = percent(probability);
  return element("span.probability", element("span.meter", fill), element("span.number", probability < 0.01 ? "<1%" : percent(probability)));
}

export function outcome({ action, node, text, target }) {
  return word(`did_${action}`, action === "accept" ? labelOf(node) : action === "boundary" ? text : target);
}

function statusOf(row) {
  if (row.decision) return row.decision.action === "reject" ? "rejected" : "accepted";
  if (!row.open) return "known";
  return row.lapsed ? "lapsed" : (row.status ?? "open");
}

export function proposalOf(row) {
  if (row.node) return nodeName(row.node);
  return row.expansion ? clipped("span.node", row.expansion) : element("span.node", row.status ? "—" : "…");
}

export function rowView(row) {
  const status = statusOf(row);
  const badge = !["open", "placed", "unsure", "accepted", "rejected"].includes(status) && element("span.badge", word(status));
  return element(
    `div.row.${status}`,
    { role: "option" },
    clipped("span.term", row.text),
    element("span.number.muted", row.documents.toLocaleString(language)),
    element("span.proposal", badge, row.decision ? outcome(row.decision) : row.open && proposalOf(row)),
    row.open && row.probability ? meter(row.probability) : element("span.mark", row.decision && (status === "rejected" ? "✕" : "✓")),
  );
}

const section = (title, ...content) => element("section", element("h3", word(title)), ...content);
const orElse = (items, name) => (items.length ? items : element("p.muted", word(name)));

/** The choices that the keys 1 to 9 make, each with what shows it. */
export function optionsOf(detail) {
  const expansions = (detail.expansions ?? []).map((each) => ({
    choice: { verb: "expand", text: each.text },
    view: element("span.stack", element("span.node", japanese("span.label", each.text), element("span.samples", word(each.source)))),
    probability: each.probability,
  }));
  const nodes = detail.nodes.map((node, n) => ({
    choice: { verb: "accept", node: node.id },
    view: nodeWithPath(node.broader ? { ...node, samples: [word("broader")] } : node, n === 0 ? detail.subtrees : {}),
    probability: node.probability,
  }));
  return [...expansions, ...nodes].slice(0, 9);
}

function candidates(detail, choose) {
  const options = optionsOf(detail);
  const buttons = (verb) =>
    options.flatMap(({ choice, view, probability }, n) =>
      choice.verb === verb ? [element("button.option", { onclick: () => choose(choice) }, element("kbd", `${n + 1}`), view, meter(probability))] : [],
    );
  return [
    detail.expansions && section("expansions", orElse(buttons("expand"), "noCandidates")),
    section("nodes", orElse(buttons("accept"), detail.waiting ? "waiting" : "noCandidates")),
  ].filter(Boolean);
}

export function exampleView({ before, term, after, origin }) {
  return element("p.example", { lang: "ja", title: origin }, before, element("mark", term), after);
}

function evidence(detail, choose) {
  const contexts = detail.contexts.map(({ context, count, weight }) =>
    element(
      "span.chip",
      { lang: "ja", title: word("contextHint", count, weight) },
      context,
      element("small", `×${count}`),
    ),
  );
  const neighbours = detail.neighbours.map(({ text, node }) =>
    element(
      "button.neighbour",
      { title: word("did_synonym", text), onclick: () => choose({ verb: "synonym", text }) },
      japanese("span", text),
      element("span.muted", labelOf(node)),
    ),
  );
  return element(
    "div.columns",
    section("neighbours", orElse(neighbours, "noEvidence")),
    section("contexts", element("div.chips", orElse(contexts, "noEvidence"))),
  );
}

function notes(row, detail) {
  const { decision, lapsed } = row;
  return [
    decision && `${outcome(decision)} — ${decision.reviewer}, ${new Date(decision.at).toLocaleString(language)}`,
    lapsed && word("lapsedNote", lapsed.reviewer, lapsed.node?.id ?? (lapsed.target || lapsed.text)),
    row.open && row.not_abbreviation && word("notAbbreviationNote"),
    row.open && detail?.outside && word("outsideNote", percent(detail.outside)),
    row.open && detail?.read_as && word("readAs", detail.read_as),
  ].map((text) => text && element("p.note", text));
}

/** `detail` is null until the server has sent it. */
export function detailView(row, detail, choose) {
  const status = statusOf(row);
  const parts = [
    element(
      `div.title.${status}`,
      japanese("h2", row.text),
      element("span.badge", word(status)),
      element("span.muted", word("inDocuments", row.documents)),
    ),
    notes(row, detail),
  ];
  if (detail) {
    const examples = detail.examples ? orElse(detail.examples.map(exampleView), "noExamples") : orElse([], "noNotes");
    // The examples follow the first list of candidates, so that they show without scrolling.
    const [first, ...others] = row.open
      ? [...candidates(detail, choose), evidence(detail, choose)]
      : [detail.known.map((node) => element("div.option", nodeWithPath(node)))];
    parts.push(first, section("examples", examples), others);
  }
  return parts.flat().filter(Boolean);
}
