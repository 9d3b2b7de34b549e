// Everything is built from nodes and text, so that nothing a document says is ever read as markup.
export function make(tag, attributes = {}, ...children) {
  const element = Object.assign(document.createElement(tag), attributes);
  element.append(...children.flat().filter(Boolean));
  return element;
}

export const keyed = (key, label, onclick, attributes = {}) =>
  make("button", { type: "button", className: "quiet", onclick, ...attributes }, make("kbd", {}, key), " ", label);

const pieces = (cell) => cell.pieces.map(([text, isQuoted]) => (isQuoted ? make("mark", {}, text) : text));
const assignments = (changes) => Object.entries(changes).map(([name, value]) => `${name}: ${value || "none"}`).join("; ");

function row(line) {
  if (!line.cells.length) return make("tr", {}, make("td", { className: "gap", colSpan: 1000 }, "…"));
  const tag = (cell) => (line.is_header && cell.pieces.length ? "th" : "td");
  return make("tr", {}, line.cells.map((cell) => make(tag(cell), { colSpan: cell.columns }, pieces(cell))));
}

function paragraph({ block_type, lines }) {
  if (block_type !== "table") return make("p", { className: block_type === "footnote" ? "aside" : "" }, pieces(lines[0].cells[0]));
  return make("div", { className: "scroll", tabIndex: 0 }, make("table", {}, make("tbody", {}, lines.map(row))));
}

function source(card) {
  const link = /^https?:\/\//.test(card.url ?? "") && make("a", { href: card.url, target: "_blank", rel: "noreferrer" }, card.doc_id);
  const place = [card.path, card.page && `page ${card.page}`].filter(Boolean).join(", ");
  return make("div", { className: "card" },
    make("h3", {}, card.title || card.doc_id),
    make("p", { className: "origin" }, link || make("span", {}, card.doc_id), make("span", {}, place)),
    make("div", { className: "words" }, card.context.map(paragraph)));
}

export function printed([page, [content, type], boxes]) {
  const marks = boxes.map(([left, top, right, bottom]) => {
    const mark = make("span");
    mark.style.inset = [top, 1 - right, 1 - bottom, left].map((share) => `${share * 100}%`).join(" ");
    return mark;
  });
  return make("div", { className: "as-printed" }, make("img", { src: `data:${type};base64,${content}`, alt: `The quote on page ${page}` }), marks);
}

export function candidates(found, choose) {
  return make("ol", { className: "candidates" }, found.map((each, place) => {
    const button = keyed(String(place + 1), each.label, (event) => choose(each.concept_id, event.shiftKey));
    button.append(make("span", { className: "aside" }, [each.concept_id, each.family, ...each.parents].join(" · ")));
    return make("li", {}, button);
  }));
}

function earlier(card, each) {
  const said = [assignments(each.changes), each.note, each.quote !== card.quote && `the quote was “${each.quote}”`];
  const head = `${each.decided_at.slice(0, 10)} ${each.author}: ${each.verdict}`;
  return make("p", { className: "aside" }, [head, ...said].filter(Boolean).join("; "));
}

function reading(card, choose) {
  const filled = card.columns.filter((column) => column.value);
  const suggestion = assignments(card.suggested);
  return make("div", { className: "card" },
    make("h3", {}, card.fact_view === "mentions" ? `What does “${card.quote}” mean here?` : `Read as a row of ${card.fact_view}`),
    make("p", { className: "origin" }, make("code", {}, card.fact_id.slice(0, 12)), make("span", {}, `by ${card.read_by}`),
      card.review && make("span", { className: "tag" }, card.review)),
    card.doubts && card.fact_view !== "mentions" && make("p", { className: "note" }, `Flagged: ${card.doubts}.`),
    suggestion && make("p", { className: "note" }, `A model suggests ${suggestion}.`),
    make("div", { className: "reading-body" },
      make("dl", { className: "said" }, filled.flatMap((column) => [make("dt", {}, column.name), make("dd", { title: column.value }, column.value)])),
      choose && card.fact_view === "mentions" && candidates(card.candidates, choose)),
    card.history.map((each) => earlier(card, each)));
}

export const judged = (card, choose) => make("div", { className: "judged" }, source(card), reading(card, choose));

// The columns that have values come first. `submit` is given only those that were changed.
export function correction(card, submit) {
  const columns = card.columns.toSorted((one, other) => !one.value - !other.value);
  const controls = columns.map(({ name, value, choices }) => {
    const options = ["", ...choices].map((choice) => make("option", {}, choice));
    const control = choices.length ? make("select", {}, options) : make("input", { autocomplete: "off" });
    return Object.assign(control, { id: `column-${name}`, value });
  });
  const form = make("form", {},
    make("div", { className: "said" }, columns.flatMap(({ name }, place) => [make("label", { htmlFor: controls[place].id }, name), controls[place]])),
    make("p", { className: "aside" }, "Numbers must be in the quote, and words in the document. Enter saves; Escape cancels."),
    make("button", {}, "Save"));
  form.onkeydown = (event) => {
    if (event.key !== "Enter" || event.target.tagName !== "SELECT") return;
    event.preventDefault();
    form.requestSubmit();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    const typed = columns.map(({ name, value }, place) => [name, controls[place].value, value]);
    submit(Object.fromEntries(typed.filter(([, now, before]) => now !== before)));
  };
  return form;
}
