// What can be done to an open row. `ask(row, detail)` resolves to a choice, or to nothing if it is given up.
import { ask } from "./api.js";
import { chooseNode, chooseTerm, typeText } from "./dialogs.js";
import { labelOf, word } from "./words.js";

const isAbbreviation = (row) => row.status === "abbreviation" || row.status === "listed";

/** The choice that accepts what the row shows. */
export function acceptance(row) {
  if (row.node) return { verb: "accept", node: row.node.id };
  return row.expansion && { verb: "expand", text: row.expansion };
}

async function otherNode(row, detail) {
  const node = await chooseNode(word("nodeFor", row.text), detail.nodes[0]);
  return node && { verb: "accept", node: node.id };
}

async function newNode(row, detail) {
  const parent = await chooseNode(word("parentFor", row.text), detail.nodes[0], word("topLevel"));
  const text = parent && (await typeText(parent.id ? word("labelUnder", labelOf(parent)) : word("labelAtTop"), { value: row.text }));
  return text && { verb: "new_node", node: parent.id, text };
}

async function synonym(row, detail) {
  const text = await chooseTerm(word("synonymFor", row.text), detail.neighbours);
  return text && { verb: "synonym", text };
}

async function boundary(row, detail) {
  const fits = (text) => text !== row.text && (row.text.includes(text) || text.includes(row.text));
  const text = await typeText(word("boundaryFor", row.text), {
    value: row.text,
    hint: word("boundaryHint"),
    examples: detail.examples ?? [],
    objection: (text) => !fits(text) && word("boundaryWrong"),
  });
  if (!text) return null;
  const right = await ask("detail", { term: text });
  if (right.known.length) return { verb: "boundary", text };
  const node = await chooseNode(word("nodeFor", text), right.nodes[0]);
  return node && { verb: "boundary", text, node: node.id };
}

async function expansion(row, detail) {
  const text = await typeText(word("expansionFor", row.text), {
    value: row.expansion ?? "",
    hint: word("expansionHint"),
    examples: detail.examples ?? [],
  });
  return text && { verb: "expand", text };
}

export const ACTIONS = [
  { key: "Enter", name: "accept", when: acceptance, ask: acceptance },
  { key: "N", name: "chooseNode", ask: otherNode, needsDetail: true },
  { key: "C", name: "newNode", ask: newNode, needsDetail: true },
  { key: "S", name: "synonym", ask: synonym, needsDetail: true },
  { key: "B", name: "boundary", ask: boundary, needsDetail: true },
  { key: "E", name: "expand", ask: expansion, needsDetail: true },
  { key: "T", name: "notAbbreviation", when: isAbbreviation, ask: () => ({ verb: "not_abbreviation" }) },
  { key: "X", name: "reject", ask: (row) => ({ verb: "reject", abbreviation: isAbbreviation(row) }) },
];
