// Draws the list of hits.

import {queryString} from "./address.js";
import {$, counted, make, pageName, sentence, setText, shortPath, whenChanged} from "./elements.js";

export const FIRST_HITS = 10, MOST_HITS = 100;

export const hitLinks = () => [...document.querySelectorAll("ol a")];

export function addressOf(hit, {q, folder, k}) {
  return {q, folder, k, hit: hit.chunk_id, path: hit.path, page: hit.page};
}

// A table's rows keep their lines, and prose is reflowed. Many lines that end in a figure make it a table.
function hasRows(text) {
  const figureEndings = text.match(/[\d%)]$/gm) ?? [];
  return figureEndings.length > Math.max(2, text.split("\n").length / 3);
}

// The server counts whole characters, where a JavaScript string counts some as two.
const characterCount = text => [...text].length;

function withMarks(hit, start, end) {
  const characters = [...hit.passage], nodes = [];
  let position = start;
  for (const [left, right] of hit.marks) {
    if (left < position || right > end) continue;
    nodes.push(characters.slice(position, left).join(""), make("mark", {}, characters.slice(left, right).join("")));
    position = right;
  }
  return [...nodes, characters.slice(position, end).join("")];
}

// The chunk that matched, between the text around it, which only the chosen hit shows.
function passageOf(hit) {
  const start = characterCount(hit.passage.slice(0, Math.max(0, hit.passage.indexOf(hit.text))));
  const end = start + characterCount(hit.text);
  return make("p", {className: hasRows(hit.text) ? "passage rows" : "passage", dir: "auto"},
    make("span", {className: "around"}, ...withMarks(hit, 0, start)),
    ...withMarks(hit, start, end),
    make("span", {className: "around"}, ...withMarks(hit, end, characterCount(hit.passage))));
}

function hitItem(hit, root) {
  const notes = [pageName(hit)];
  if (hit.found_in !== "text") notes.push(`in its ${hit.found_in}`);
  if (hit.also_in.length) notes.push(`also in ${hit.also_in.map(path => shortPath(path, root)).join(", ")}`);
  const link = make("a", {},
    make("b", {}, make("bdi", {title: hit.path}, shortPath(hit.path, root))), " ",
    make("small", {}, notes.join(" · ")),
    make("p", {className: "heading", dir: "auto"}, hit.heading),
    passageOf(hit));
  link.dataset.hit = hit.chunk_id;
  return make("li", {}, link);
}

function messageOf({value, error, isLoading}) {
  if (error) return sentence(error.message);
  if (isLoading && !value?.hits.length) return "Searching…";
  if (!value) return "";
  const verdict = !value.hits.length ? "No hits. Try other words, or fewer operators."
    : value.poor ? "Even the best hit is a poor one: the documents may not answer this."
    : counted(value.hits.length, "hit");
  return [verdict, ...value.notices].join("\n");
}

// The focus stays on its hit. From "More hits" it goes to the first new one, so that Tab skips none.
const drawList = whenChanged((found, root) => {
  const focused = document.activeElement, before = new Set(hitLinks().map(link => link.dataset.hit));
  $("ol").replaceChildren(...(found?.hits ?? []).map(hit => hitItem(hit, root)));
  if (focused === $("#more")) return hitLinks().find(link => !before.has(link.dataset.hit));
  return hitLinks().find(link => link.dataset.hit === focused.dataset?.hit);
});

const scrollToTop = whenChanged(() => $("#results").scrollTo(0, 0));

const scrollToChosen = whenChanged(() => {
  const chosen = $("ol a[aria-current]");
  if (!chosen) return;
  const {top} = chosen.getBoundingClientRect(), list = $("#results").getBoundingClientRect();
  const titleHeight = chosen.firstChild.offsetHeight;
  if (top < list.top || top + 2 * titleHeight > list.bottom) chosen.scrollIntoView({block: "nearest"});
});

export function drawHits({address, archive, search, hit}) {
  const hits = search.value?.hits ?? [], wasOnMore = document.activeElement === $("#more");
  const toFocus = drawList(search.value, archive?.root);
  hitLinks().forEach((link, index) => {
    link.href = queryString(addressOf(hits[index], address));
    link.ariaCurrent = hits[index] === hit ? "true" : null;
  });
  $("ol").ariaBusy = search.isLoading;
  setText($("#message"), messageOf(search));
  $("#search-again").hidden = !search.error;

  const isListFull = hits.length >= (Number(address.k) || FIRST_HITS) && hits.length < MOST_HITS;
  const isAdding = search.isLoading && !$("#more").hidden && hits.length > 0;
  toFocus?.focus({preventScroll: !wasOnMore});
  $("#more").hidden = !isListFull && !isAdding;
  setText($("#more"), isAdding && !isListFull ? "Searching…" : "More hits");

  scrollToTop(address.q, address.folder);
  scrollToChosen(address.q, address.folder, hit?.chunk_id);
}
