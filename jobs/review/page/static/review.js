import { call } from "/calls.js";
import { candidates, correction, judged, keyed, make, printed } from "/cards.js";

const byId = (id) => document.getElementById(id);
const DONE = { accept: "Accepted", correct: "Corrected", reject: "Rejected", keep: "Kept as it is" };
const note = make("input", { id: "note", placeholder: "Note  ( n )", ariaLabel: "A note on the next decision", maxLength: 2000 });
const decided = new Set(); // fact ids
const taken = []; // for undoing
const fetched = new Map(); // an item's cards, asked for ahead of its turn
let queues = [], queue, place = 0, card, keys = {}, isBusy = false;

const addressOf = (fact) => [fact.fact_view, fact.fact_id, fact.doc_id];
const waiting = (each) => each.waiting - each.items.filter((item) => decided.has(item.fact_id)).length;
const following = (from, step) => {
  let next = from + step;
  while (decided.has(queue.items[next]?.fact_id)) next += step;
  return next;
};

// A key that is pressed while the page is changing does nothing, so that no fact is decided unseen.
async function step(work) {
  if (isBusy) return;
  document.body.ariaBusy = isBusy = true;
  byId("refusal").hidden = true;
  try {
    await work();
  } catch (error) {
    Object.assign(byId("refusal"), { textContent: error.message.replace(/^[0-9a-f]{32}: /, ""), hidden: false });
  }
  document.body.ariaBusy = isBusy = false;
}

function cardsOf(item) {
  if (!fetched.has(item)) fetched.set(item, call("cards", [addressOf(item), ...item.against]));
  return fetched.get(item);
}

async function show(chosen, at) {
  [queue, place, card] = [chosen, at, undefined];
  byId("queues").replaceChildren(...queues.map((each) => {
    const onclick = (event) => (event.preventDefault(), step(() => open(each)));
    return make("a", { href: "/", onclick, ariaCurrent: each === queue ? "page" : null }, each.name, make("span", { className: "tag" }, waiting(each).toLocaleString("en")));
  }));
  const item = queue.items[place];
  byId("case").replaceChildren();
  byId("reason").textContent = item ? `${place + 1} of ${queue.waiting.toLocaleString("en")}: ${item.reason}` : ending();
  setActions();
  if (!item) return;
  const [own, ...others] = await cardsOf(item).finally(() => fetched.delete(item));
  card = own;
  const against = others.flatMap((other) => [make("h2", {}, "The registry says"), judged(other)]);
  byId("case").replaceChildren(make("h2", { className: others.length ? "" : "unseen" }, "To be judged"), judged(card, choose), ...against);
  setActions();
  scrollTo(0, 0);
  if (card.page) showPrinted(document.querySelector(".words"));
  const next = queue.items[following(place, 1)];
  if (next) cardsOf(next).catch(() => fetched.delete(next));
}

const showPrinted = (words) =>
  call("printed", addressOf(card)).then(
    (excerpts) => words.append(...excerpts.map(printed)),
    (error) => words.append(make("p", { className: "note" }, `The page cannot be drawn: ${error.message}`)),
  );

function ending() {
  if (queue.items.length < queue.waiting) return "That is the end of this batch. Reload the page for the next.";
  return waiting(queue) ? "That is the end of this queue. What you skipped still waits." : "Nothing waits in this queue.";
}

const open = (chosen) => ((queue = chosen), show(chosen, following(-1, 1)));
const move = (by) => step(() => following(place, by) >= 0 && place + by <= queue.items.length && show(queue, following(place, by)));
const switchQueue = (by) => step(() => open(queues.at((queues.indexOf(queue) + by) % queues.length)));

function decide(verdict, changes = {}, isEverywhere = false) {
  const isLink = card.fact_view === "mentions" && Object.keys(changes).every((name) => name === "concept_id");
  const scope = !isLink ? "fact" : isEverywhere ? "everywhere" : "document";
  return step(async () => {
    const ids = await call("decisions", { address: addressOf(card), seen: card.seen, order: { verdict, changes, note: note.value, scope } });
    ids.forEach((id) => decided.add(id));
    taken.push({ queue, place, id: card.fact_id });
    byId("done").textContent = `${DONE[verdict]}: ${ids.length > 1 ? `${ids.length} mentions of ` : ""}“${card.quote.slice(0, 60)}”.`;
    note.value = "";
    await show(queue, following(place, 1));
    watchOutputs();
  });
}

const choose = (concept, isEverywhere) =>
  concept === card.candidates[0]?.concept_id ? decide("accept", {}, isEverywhere) : decide("correct", { concept_id: concept }, isEverywhere);

const undo = () => step(async () => {
  const last = taken.at(-1);
  (await call("undo", last.id)).forEach((id) => decided.delete(id));
  taken.pop();
  byId("done").textContent = "Undone.";
  await show(last.queue, last.place);
  watchOutputs();
});

function correct() {
  const body = document.querySelector(".reading-body");
  body.replaceChildren(correction(card, (changes) => decide("correct", changes)));
  if (card.fact_view === "mentions") body.prepend(conceptSearch());
  keys = {};
  byId("actions").replaceChildren(keyed("Esc", "Cancel", () => step(() => show(queue, place))), note);
  body.querySelector("input, select").focus();
}

function conceptSearch() {
  const words = make("input", { value: card.quote, ariaLabel: "Search the catalog" });
  const found = make("div");
  const onsubmit = (event) => (event.preventDefault(), step(async () => {
    const concepts = await call(`concepts?words=${encodeURIComponent(words.value)}`);
    found.replaceChildren(concepts.length ? candidates(concepts, choose) : make("p", {}, "The catalog has no such name."));
    keys = digits(concepts);
    found.querySelector("button")?.focus();
  }));
  return make("div", {}, make("form", { className: "query actions", onsubmit }, words, make("button", {}, "Search")), found);
}

const digits = (concepts) => Object.fromEntries(concepts.map((each, at) => [at + 1, (event) => choose(each.concept_id, event.shiftKey)]));

function setActions() {
  const isLink = card?.fact_view === "mentions";
  const verdict = (name, changes) => (event) => decide(name, changes, isLink && event.shiftKey);
  const actions = [
    card && ["a", "Accept", verdict("accept"), { className: card.cannot_accept ? "quiet" : "", title: card.cannot_accept ?? "" }],
    card && Object.keys(card.suggested).length && ["s", "Take the suggestion", verdict("correct", card.suggested)],
    card && ["c", "Correct", correct],
    card && ["r", "Reject", verdict("reject")],
    card && ["k", "Keep as it is", verdict("keep")],
    ["←", "Back", () => move(-1)],
    ["→", "Skip", () => move(1)],
    taken.length && ["u", "Undo", undo],
  ].filter(Boolean);
  keys = { ...(isLink && digits(card.candidates)), ...Object.fromEntries(actions.map(([key, , act]) => [key, act])) };
  Object.assign(keys, { n: () => note.focus(), "[": () => switchQueue(-1), "]": () => switchQueue(1), "/": () => byId("find").fact.focus() });
  byId("actions").replaceChildren(...actions.map((action) => keyed(...action)), ...(card ? [note] : []));
  if (isLink) {
    const here = card.same_in_document ? `all ${card.same_in_document + 1} in this document` : "this one";
    byId("reason").append(`. A decision covers ${here}; with Shift, those in all documents.`);
  }
}

let timer;
async function watchOutputs() {
  clearTimeout(timer);
  const { is_behind, failure } = await call("progress").catch(() => ({ failure: " " }));
  byId("outputs").textContent = failure ?? (is_behind ? "Saved. Search and exports follow when you pause." : "All outputs are up to date.");
  if (is_behind) timer = setTimeout(watchOutputs, 2000);
}

addEventListener("keydown", (event) => {
  if (event.key === "Escape") return event.target === note ? note.blur() : step(() => (event.target.blur(), show(queue, place)));
  if (event.key === "Enter" && event.target === note) return note.blur();
  if (event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey || event.repeat || isBusy) return;
  const arrow = !event.target.matches(".scroll") && { ArrowLeft: "←", ArrowRight: "→" }[event.key];
  const act = keys[arrow || event.key.toLowerCase()] ?? keys[event.code.replace(/^Digit/, "")];
  if (act) (event.preventDefault(), act(event));
});

byId("find").onsubmit = (event) => (event.preventDefault(), step(async () => {
  const [fact_view, fact_id, doc_id] = await call(`find?fact=${encodeURIComponent(event.target.fact.value)}`);
  event.target.reset();
  event.target.fact.blur();
  await show({ waiting: 1, items: [{ fact_view, fact_id, doc_id, reason: "found by its id", against: [] }] }, 0);
}));

step(async () => {
  byId("reason").textContent = "Reading the queues…";
  queues = await call("queues");
  await open(queues.find((each) => each.waiting) ?? queues[0]);
});
