// Text enters the page only as text nodes, never as HTML.
const [input, words, senses, status, example] = ["text", "words", "senses", "status", "example"].map(
  (id) => document.getElementById(id),
);
const EXAMPLE =
  "We fished from the muddy bank of the river, and a crane flew over the water.\n" +
  "The bank raised its interest rate, so she called the deal off.";
const POS = { n: "noun", v: "verb", a: "adjective", r: "adverb" };
const DOUBTFUL = 0.5;

let text = ""; // as it was last tagged
let tagged = []; // the spans that have a sense
const places = new WeakMap(); // each span's [start, end]

function element(name, className, ...children) {
  const made = Object.assign(document.createElement(name), { className });
  made.append(...children);
  return made;
}

// Runs a job after a pause. Each job cancels the one before it, so no late answer is shown.
function latestOnly(fail) {
  let controller;
  return (milliseconds, job) => {
    controller?.abort();
    const { signal } = (controller = new AbortController());
    const run = () => job(signal).catch((error) => signal.aborted || fail(error.message));
    setTimeout(() => signal.aborted || run(), milliseconds);
  };
}

async function post(path, request, signal) {
  const body = new Blob([JSON.stringify({ ...request, offset_unit: "utf-16" })], { type: "application/json" });
  const limit = Number(input.dataset.bodyBytes);
  if (body.size > limit) throw new Error(`The text is too long: the limit is ${limit.toLocaleString("en")} bytes.`);
  const response = await fetch(path, { method: "POST", body, signal }).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (!response.ok) throw new Error(`The server answered ${response.status} ${response.statusText}.`);
  return (await response.json()).rows;
}

function say(message, className = "") {
  Object.assign(status, { textContent: message, className });
}

function showWords(source, rows) {
  const shown = document.createDocumentFragment();
  let done = 0;
  const add = (start, end, className) => {
    const span = element("span", className, source.slice(start, end));
    places.set(span, [start, end]);
    shown.append(source.slice(done, start), span);
    done = end;
    return span;
  };
  // A word with no row can be pointed at too: it may be a verb's particle.
  const addOthers = (from, to) => {
    for (const { 0: word, index } of source.slice(from, to).matchAll(/[\p{L}\p{M}]+/gu)) {
      add(from + index, from + index + word.length, "");
    }
  };
  [text, tagged] = [source, []];
  for (const row of rows) {
    if (row.start < done) continue; // a further sense, or a part of a multiword
    addOthers(done, row.start);
    const span = add(row.start, row.end, (row.confidence ?? 1) < DOUBTFUL ? "tagged doubtful" : "tagged");
    tagged.push(Object.assign(span, { role: "button", tabIndex: tagged.length ? -1 : 0 }));
  }
  addOthers(done, source.length);
  words.replaceChildren(shown, source.slice(done));
  lookUp(0, async () => senses.replaceChildren());
}

function senseItem(row) {
  const share = element("div", "share");
  if (row.confidence === null) share.append(`${row.rank}.`);
  else {
    const meter = Object.assign(element("meter", ""), { value: row.confidence, ariaHidden: true });
    share.append(row.confidence < 0.01 ? "<1%" : `${Math.round(100 * row.confidence)}%`, meter);
  }
  const names = [row.sense_key, row.synset_name].filter(Boolean).join(" · ");
  return element("li", "", share, element("p", "gloss", row.gloss ?? row.sense_key), element("code", "", names));
}

function showSenses(span, rows) {
  const particle = rows[0]?.particle_start;
  for (const each of words.children) {
    const [start] = places.get(each);
    each.classList.toggle("chosen", each === span || start === rows[0]?.start || start === particle);
  }
  senses.replaceChildren();
  senses.scrollTop = 0;
  if (!rows.length) senses.append(element("h2", "", span.textContent), element("p", "note", "No sense is given here."));
  for (const row of rows) {
    if (row.rank === 1) {
      const pos = element("span", "note", POS[row.pos] ?? "");
      senses.append(element("h2", "", row.lemma.replaceAll("_", " "), " ", pos), element("ol", ""));
    }
    senses.lastChild.append(senseItem(row));
  }
  if (span === document.activeElement) span.scrollIntoView({ block: "nearest" }); // the senses may cover it
}

const lookUp = latestOnly((message) => senses.replaceChildren(element("p", "error", message)));
const retag = latestOnly((message) => {
  showWords("", []);
  say(message, "error");
});

function tagText(milliseconds) {
  retag(milliseconds, async (signal) => {
    const source = input.value;
    say("Tagging…");
    showWords(source, await post("tag", { texts: [source] }, signal));
    say(source.trim() && `${tagged.length.toLocaleString("en")} with a sense`);
  });
}

function point(milliseconds, span) {
  if (!places.has(span)) return;
  const offset = places.get(span)[0];
  lookUp(milliseconds, async (signal) => showSenses(span, await post("at", { text, offset }, signal)));
}

input.addEventListener("input", () => tagText(250));
example.addEventListener("click", () => {
  input.value = EXAMPLE;
  tagText(0);
});
// The pointer must rest on a word, so that it can cross others on its way to the senses.
let resting;
words.addEventListener("mousemove", ({ target }) => {
  clearTimeout(resting);
  if (!target.matches(".chosen")) resting = setTimeout(point, 100, 0, target);
});
words.addEventListener("mouseleave", () => clearTimeout(resting));
words.addEventListener("click", ({ target }) => point(0, target));
words.addEventListener("focusin", ({ target }) => {
  if (!tagged.includes(target)) return;
  words.querySelector("[tabindex='0']").tabIndex = -1; // the words are one stop for Tab
  target.tabIndex = 0;
  point(50, target);
});
words.addEventListener("keydown", (event) => {
  const at = tagged.indexOf(event.target);
  const moves = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: tagged.length - 1, Enter: at, " ": at };
  const next = tagged[moves[event.key]];
  if (!next || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  next.focus();
  point(50, next);
});
if (input.value) tagText(0); // a browser may restore the text
