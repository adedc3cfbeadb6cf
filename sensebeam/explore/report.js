"use strict";

const tip = document.getElementById("tip");
let described = null;

function hideTip() {
  described?.removeAttribute("aria-describedby");
  described = null;
  tip.hidden = true;
}

function showTip(tag) {
  hideTip();
  for (const field of tip.querySelectorAll("[data-field]")) {
    field.textContent = tag.dataset[field.dataset.field];
  }
  described = tag;
  tag.setAttribute("aria-describedby", tip.id);
  tip.style.left = "0";
  tip.hidden = false;
  const box = tag.getBoundingClientRect();
  const fitsBelow = box.bottom + tip.offsetHeight + 8 < innerHeight;
  const rightmost = document.documentElement.clientWidth - tip.offsetWidth - 8;
  tip.style.left = `${scrollX + Math.max(8, Math.min(box.left, rightmost))}px`;
  tip.style.top = `${scrollY + (fitsBelow ? box.bottom + 6 : box.top - tip.offsetHeight - 6)}px`;
}

// A passage is one stop for Tab, and the arrow keys move within it.
for (const passage of document.querySelectorAll(".passage")) {
  const tags = [...passage.querySelectorAll(".tag")];
  tags.forEach((tag, index) => {
    tag.addEventListener("mouseenter", () => showTip(tag));
    tag.addEventListener("focus", () => {
      for (const other of tags) other.tabIndex = other === tag ? 0 : -1;
      showTip(tag);
    });
    for (const event of ["mouseleave", "blur"]) {
      tag.addEventListener(event, () => described === tag && hideTip());
    }
    tag.addEventListener("keydown", (event) => {
      const moves = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: tags.length - 1 };
      if (event.key in moves && !event.altKey && !event.metaKey) {
        event.preventDefault();
        tags[moves[event.key]]?.focus();
      }
    });
  });
}
document.addEventListener("keydown", (event) => event.key === "Escape" && hideTip());

const WORDS_AT_FIRST = 25;
const WORDS_MORE = 100;
const MOST_NAMED = 12;
const [list, search, found, more] = ["list", "search", "found", "more"].map((id) =>
  document.getElementById(id),
);
const entries = [...list.querySelectorAll(".word")];

function once(make) {
  let made;
  return () => (made ??= make());
}

// Text as words with single spaces between: no case, accents, hyphens or other marks.
function plain(text) {
  const bare = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return bare.replace(/[^\p{L}\p{N}]+/gu, " ").trim();
}
const solid = (text) => plain(text).replaceAll(" ", "");

// Every tagged word of the corpora. Those that are on the page have an `entry`.
const corpusWords = once(() => {
  const { corpora, posNames, words } = JSON.parse(document.getElementById("index").textContent);
  const uses = (count, n) =>
    `${count.toLocaleString("en")} use${count === 1 ? "" : "s"} in ${corpora[n]}`;
  return words.map(([lemma, pos, counts, forms, keys]) => ({
    lemma,
    entry: document.getElementById(`${lemma}.${pos}`),
    spaced: ` ${plain(lemma)}`,
    forms: [lemma, ...forms].map(solid),
    keys: keys.map((key) => key.toLowerCase()),
    details: () => [posNames[pos], ...counts.map(uses)].filter(Boolean).join(", "),
  }));
});

// The text of each word's entry, and of each other section.
const pageTexts = once(() =>
  [...document.querySelectorAll("section:not(#words)"), ...entries].map((place) => {
    const walker = document.createTreeWalker(place, NodeFilter.SHOW_TEXT);
    const texts = [];
    while (walker.nextNode()) texts.push(walker.currentNode.data);
    return { place, text: ` ${plain(texts.join(" "))} ` };
  }),
);

function element(name, ...children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

// The first few, with commas between.
function some(items, describe) {
  const parts = items.slice(0, MOST_NAMED).flatMap((item) => [", ", describe(item)]);
  const rest = items.length - MOST_NAMED;
  return [...parts.slice(1), rest > 0 ? `, and ${rest.toLocaleString("en")} more` : ""];
}

function linkTo(place) {
  const link = element("a", place.querySelector(".name, h2").textContent.trim());
  link.href = `#${encodeURIComponent(place.id)}`;
  return link;
}

// The entries that match, those of the very word first, and notes on what else there is.
function lookUp(query) {
  const [key, form, spaced] = [query.toLowerCase(), solid(query), ` ${plain(query)}`];
  const isKey = /[%.]\w|%$/.test(key);
  const exact = corpusWords().filter((w) => w.keys.includes(key) || w.forms.includes(form));
  const starts = (w) =>
    (form && (w.spaced.includes(spaced) || w.forms[0].startsWith(form))) ||
    (isKey && w.keys.some((own) => own.startsWith(key)));
  const all = [...new Set([...exact, ...corpusWords().filter(starts)])];
  const [, lemma] = key.match(/^(.+?)(%|\.[nvasr]\.\d+$)/) ?? [];
  if (lemma && !all.length) {
    const { matches, notes } = lookUp(lemma);
    const note = `No sense in the corpus is named “${query}”. This is the search for “${lemma}”.`;
    return { matches, notes: [[note], ...notes] };
  }
  const matches = all.map((word) => word.entry).filter(Boolean);
  const leftOff = (exact.length || matches.length ? exact : all).filter((word) => !word.entry);
  const notes = [];
  if (!exact.length) {
    const like = all.length ? " These start so." : "";
    notes.push([`“${query}” is not in the corpus as a tagged word or sense.${like}`]);
  }
  if (leftOff.length) {
    notes.push([
      "In the corpus, but left off this page: ",
      ...some(leftOff, (word) => `${word.lemma.replaceAll("_", " ")} (${word.details()})`),
      ". To add one, make the report with ",
      element("code", `--word ${leftOff[0].lemma}`),
    ]);
  }
  if (form && !exact.some((word) => word.entry)) {
    const places = pageTexts().filter(({ text }) => text.includes(`${spaced} `));
    if (places.length) {
      notes.push(["This page shows it under: ", ...some(places, ({ place }) => linkTo(place))]);
    }
  }
  return { matches, notes };
}

// Shows the first `limit` matches of the search, and the `wanted` entry.
function listWords(limit, wanted = null) {
  const query = search.value.trim();
  const { matches, notes } = query ? lookUp(query) : { matches: entries, notes: [] };
  const shown = new Set(matches.slice(0, limit));
  if (wanted) shown.add(wanted);
  for (const entry of entries) entry.hidden = !shown.has(entry);
  list.append(...shown);
  list.hidden = !shown.size;
  if (shown.size) notes.push([`Showing ${shown.size} of ${matches.length.toLocaleString("en")}.`]);
  found.replaceChildren(...notes.map((note) => element("p", ...note)));
  more.hidden = limit >= matches.length;
  more.onclick = () => {
    listWords(limit + WORDS_MORE);
    matches[limit].querySelector("summary").focus();
  };
}
search.addEventListener("input", () => listWords(WORDS_AT_FIRST));

function openLinkedWord() {
  const id = decodeURIComponent(location.hash.slice(1));
  const entry = document.getElementById(id);
  if (!entry && id.includes(".")) {
    // The link is from another report. The search says what this one has.
    search.value = id.slice(0, id.lastIndexOf("."));
    listWords(WORDS_AT_FIRST);
    search.focus();
  }
  if (!entries.includes(entry)) return;
  if (entry.hidden) {
    search.value = "";
    listWords(WORDS_AT_FIRST, entry);
  }
  entry.open = true;
  entry.querySelector("summary").focus({ preventScroll: true });
  entry.scrollIntoView();
}

addEventListener("hashchange", openLinkedWord);
// A link to where the page already is changes no hash.
document.addEventListener("click", (event) => {
  if (event.target.closest("a")?.hash === location.hash) openLinkedWord();
});
listWords(WORDS_AT_FIRST);
openLinkedWord();
