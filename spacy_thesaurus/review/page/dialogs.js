// Each dialog resolves to what was chosen in it, or to null if it was closed.
import { ask, latestOnly } from "./api.js";
import { element, exampleView, nodeWithPath, nodeName, proposalOf } from "./views.js";
import { percent, word } from "./words.js";

// The Enter that ends a conversion belongs to the input method. Safari tells it only by this code.
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

/** `build(finish, guarded)` returns the body, a hint and more buttons. `guarded` shows a handler's errors. */
function dialog(title, build) {
  return new Promise((resolve) => {
    const frame = element("dialog", { ariaLabel: title });
    const problem = element("p.error", { role: "alert" });
    const finish = (value) => {
      frame.close();
      frame.remove();
      resolve(value);
    };
    const guarded = (handler) => async (event) => {
      problem.textContent = "";
      try {
        await handler(event);
      } catch (error) {
        problem.textContent = error.message;
      }
    };
    const { body, hint = "", buttons = [] } = build(finish, guarded);
    const close = element("button", { onclick: () => finish(null) }, word("cancel"), element("kbd", "Esc"));
    frame.append(element("h2", title), ...body, problem, element("footer", element("span.muted", hint), close, buttons));
    // The close event comes a frame after Esc, and a key pressed in between would be lost.
    frame.oncancel = frame.onclose = () => finish(null);
    document.body.append(frame);
    frame.showModal();
  });
}

const textBox = (properties) => element("input", { autocomplete: "off", spellcheck: false, maxLength: 500, ...properties });

/** A search box over a list. `items(text)` gives {view, value, chosen?, expand?, collapse?} for each line. */
function picker(placeholder, items, finish, guarded) {
  const box = textBox({ placeholder, ariaLabel: placeholder });
  const list = element("div.choices", { role: "listbox" });
  let shown = [];
  let at = 0;
  let loading;
  const highlight = (n, block = "nearest") => {
    at = Math.max(0, Math.min(n, shown.length - 1));
    [...list.children].forEach((line, i) => (line.ariaSelected = i === at));
    list.children[at]?.scrollIntoView({ block });
  };
  const choose = (item) => item?.value && finish(item.value);
  const load = guarded(async (block) => {
    const found = await items(box.value.trim());
    if (!found) return;
    shown = found;
    list.replaceChildren(...shown.map((item) => element("div.choice", { role: "option", onclick: () => choose(item) }, item.view)));
    highlight(shown.findIndex((item) => item.chosen), block);
  });
  const refresh = (block = "nearest") => (loading = load(block));
  box.oninput = () => refresh("center");
  list.onmousedown = (event) => event.target !== list && event.preventDefault();
  box.onkeydown = guarded(async (event) => {
    const act = {
      ArrowDown: () => highlight(at + 1),
      ArrowUp: () => highlight(at - 1),
      Enter: () => choose(shown[at]),
      ...(box.value ? {} : { ArrowRight: () => shown[at]?.expand?.(), ArrowLeft: () => shown[at]?.collapse?.() }),
    }[event.key];
    if (!act || isComposing(event)) return;
    event.preventDefault();
    await loading; // a quick Enter must not choose from the list before the search
    await act();
  });
  refresh("center");
  return { body: [box, list], refresh };
}

/** Resolves to a node. The tree opens at `start`, and `none` names a button that gives {id: ""}. */
export function chooseNode(title, start, none) {
  const children = new Map();
  const opened = new Set(start?.path.map((step) => step.id));
  const route = [...opened, start?.id];
  const search = latestOnly();
  let focus = start?.id;

  return dialog(title, (finish, guarded) => {
    async function branch(parent, depth) {
      if (!children.has(parent)) children.set(parent, await ask("children", { parent, including: route[depth] ?? "" }));
      const { nodes, more } = children.get(parent);
      const lines = [];
      for (const node of nodes) {
        const isOpen = opened.has(node.id);
        const turn = (id, open) => {
          opened[open ? "add" : "delete"]((focus = id));
          return refresh();
        };
        const onclick = (event) => {
          event.stopPropagation();
          turn(node.id, !isOpen);
        };
        const twisty = element("span.twisty", { onclick }, node.children > 0 && (isOpen ? "▾" : "▸"));
        const view = element("span.branch", twisty, nodeName(node));
        view.style.paddingLeft = `${depth * 1.1}rem`;
        lines.push({
          view,
          value: node,
          chosen: node.id === focus,
          expand: () => node.children && turn(node.id, true),
          collapse: () => turn(isOpen || !parent ? node.id : parent, false),
        });
        if (isOpen) lines.push(...(await branch(node.id, depth + 1)));
      }
      return more ? [...lines, { view: element("span.muted", word("moreNodes", more)) }] : lines;
    }
    async function items(text) {
      if (text) return (await search("nodes", { text }))?.nodes.map((node) => ({ view: nodeWithPath(node), value: node }));
      const lines = await branch("", 0);
      return body[0].value.trim() ? null : lines;
    }
    const { body, refresh } = picker(word("searchNodes"), items, finish, guarded);
    return { body, hint: word("treeHint"), buttons: [none && element("button", { onclick: () => finish({ id: "" }) }, none)] };
  });
}

/** Resolves to a known term's text. The nearest ones are offered first. */
export function chooseTerm(title, nearest) {
  const search = latestOnly();
  const line = ({ text, node }) => ({
    value: text,
    view: element("span.pair", element("span.term", { lang: "ja" }, text), nodeName(node)),
  });
  const items = async (text) => (text ? (await search("terms", { text }))?.terms : nearest)?.map(line);
  return dialog(title, (finish, guarded) => ({
    body: picker(word("searchTerms"), items, finish, guarded).body,
    hint: word("listHint"),
  }));
}

/** Resolves to a line of text. `objection(text)` may return why it will not do. */
export function typeText(title, { value = "", hint = "", examples = [], objection = () => "" }) {
  return dialog(title, (finish, guarded) => {
    const box = textBox({ value, lang: "ja", ariaLabel: title });
    const submit = guarded(() => {
      const text = box.value.normalize("NFKC").trim();
      if (objection(text)) throw new Error(objection(text));
      if (text) finish(text);
    });
    box.onkeydown = (event) => {
      if (event.key !== "Enter" || isComposing(event)) return;
      event.preventDefault();
      submit();
    };
    return {
      body: [box, ...examples.map(exampleView)],
      hint,
      buttons: [element("button.primary", { onclick: submit }, word("ok"), element("kbd", "Enter"))],
    };
  });
}

let confidence = 0.9;

/** Resolves to the confident rows of this view that were left ticked. */
export function chooseConfident(filter) {
  const page = latestOnly();
  return dialog(word("bulk"), (finish, guarded) => {
    const ticks = new Map();
    const ticked = () => [...ticks].filter(([, box]) => box.checked).map(([row]) => row);
    const list = element("div.choices");
    const summary = element("span.muted");
    const submit = element("button.primary", { onclick: () => finish(ticked()), disabled: true });
    const count = () => {
      submit.textContent = word("acceptCount", ticked().length);
      submit.disabled = !ticked().length;
    };
    const load = guarded(async () => {
      const answer = await page("page", { ...filter, confidence, limit: 100 });
      if (!answer) return;
      const rows = answer.rows.filter((row) => row.open && (row.node || row.expansion) && row.probability >= confidence);
      ticks.clear();
      for (const row of rows) ticks.set(row, element("input", { type: "checkbox", checked: true, onchange: count }));
      list.replaceChildren(
        ...rows.map((row) =>
          element(
            `label.choice.tick.${row.status}`,
            ticks.get(row),
            element("span.term", { lang: "ja" }, row.text),
            element("span.node", row.expansion && element("span.badge", word("abbreviation")), proposalOf(row)),
            element("span.number", percent(row.probability)),
          ),
        ),
      );
      summary.textContent = word("bulkHint", rows.length, answer.total);
      count();
      submit.focus();
    });
    const levels = [0.99, 0.95, 0.9, 0.8, 0.7, 0.5].map((level) => new Option(percent(level), level, false, level === confidence));
    const onchange = (event) => {
      confidence = Number(event.target.value);
      load();
    };
    load();
    return { body: [element("div.line", element("label", word("atLeast"), " ", element("select", { onchange }, levels)), summary), list], buttons: [submit] };
  });
}

export function showKeys(keys) {
  const lines = keys.flatMap(([key, name]) => [element("kbd", key), element("span", word(name))]);
  return dialog(word("keys"), () => ({ body: [element("div.keys", lines)], hint: word("imeHint") }));
}
