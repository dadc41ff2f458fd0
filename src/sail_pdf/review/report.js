const cards = [...document.querySelectorAll("article")], filter = document.querySelector("input");
const nav = document.querySelector("nav"), listed = JSON.parse(document.querySelector("#listed").textContent);
const viewers = new Map(cards.map(card => [card, new Viewer(card.querySelector("figure"))]));
const shown = () => cards.filter(card => !card.hidden), twins = new Map(), MOST_EXPLAINED = 20;
const sharesOf = text => text.split(" ").slice(0, 4).map(number => number / 10000);
let marked, pointed;  // a mark stays until the next one, and pointing only while the pointer does

for (const [card, viewer] of viewers) {
  for (const block of card.querySelectorAll("[data-block]")) {
    viewer.box(sharesOf(block.dataset.block), "block").dataset.label = parseInt(block.dataset.label);
  }
  for (const word of card.querySelectorAll("[data-word]")) {
    const box = viewer.box(sharesOf(word.dataset.word), word.className || "sure");
    twins.set(word, box).set(box, word);
  }
}

function highlight(className, old, word) {
  for (const each of old ? [old, twins.get(old)] : []) each.classList.remove(className);
  for (const each of word ? [word, twins.get(word)] : []) each.classList.add(className);
  if (old) old.closest("article").querySelector("output").value = "";
  const told = word ?? (className === "pointed" ? marked : undefined);
  const score = told?.dataset.word.split(" ").pop();
  if (told) told.closest("article").querySelector("output").value = `${told.textContent} scored ${score}`;
  return word;
}

const mark = word => marked = highlight("marked", marked, word);
const wordAt = target => target.dataset?.word ? target : twins.get(target);

// The page that has the focus while it is in view, and else the one that fills most of the window.
function current() {
  const room = card => {
    const {top, bottom} = card.getBoundingClientRect();
    return Math.min(bottom, innerHeight) - Math.max(top, nav.getBoundingClientRect().bottom);
  };
  const focused = document.activeElement.closest("article"), most = Math.max(...shown().map(room));
  return focused && room(focused) > most / 2 ? focused : shown().find(card => room(card) === most);
}

function go(card) {
  card?.focus({preventScroll: true});
  if (card) scrollBy(0, card.getBoundingClientRect().top - nav.offsetHeight);
}

function zoom(card, how) {
  if (card) how(viewers.get(card));
  if (card?.contains(marked)) reveal(twins.get(marked));
}

document.addEventListener("click", event => {
  const {target} = event, viewer = viewers.get(target.closest("article"));
  if (twins.has(target)) mark(wordAt(target)), reveal(twins.get(target));
  else if (target.closest("figure")) viewer.zoomRound(viewer.pointOf(event));
  else if (target.matches("button")) zoom(current(), viewer => viewer.zoom(Number(target.value)));
});

document.addEventListener("pointermove", ({target, pointerType}) => {
  if (pointerType !== "mouse") return;
  pointed = highlight("pointed", pointed, wordAt(target));
  if (pointed && !marked) reveal(twins.get(target));
});

function plain(text) {
  const unaccented = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return unaccented.replace(/[‘’‚]/g, "'").replace(/[“”„]/g, '"').replace(/\\/g, "/").replace(/\s+/g, " ").trim();
}

function explainAbsent(wanted) {
  const onShow = new Set(cards.map(card => card.dataset.path));
  const absent = listed.files.filter(([name]) => !onShow.has(listed.root + name) && plain(listed.root + name).includes(wanted));
  const lines = absent.slice(0, MOST_EXPLAINED).map(([name, reason]) => `${name} is in the table, but not shown: ${reason}.`);
  if (absent.length > MOST_EXPLAINED) lines.push(`And ${absent.length - MOST_EXPLAINED} more.`);
  if (absent.length || shown().length) return lines;
  const isWhole = listed.files.length === listed.count;
  return [isWhole ? "No file in the table has that name." : `None of its first ${listed.files.length} files has that name.`];
}

function applyFilter() {
  const wanted = plain(filter.value);
  for (const card of cards) card.hidden = !plain(card.dataset.path).includes(wanted);
  nav.querySelector("output").value = `${shown().length} of ${cards.length}`;
  const absent = document.querySelector("#absent"), lines = wanted ? explainAbsent(wanted) : [];
  absent.replaceChildren(...lines.map(textContent => Object.assign(document.createElement("p"), {textContent})));
  scrollBy(0, Math.min(0, absent.getBoundingClientRect().top - nav.offsetHeight));
}
filter.addEventListener("input", applyFilter);
nav.querySelector("output").value = `${cards.length} of ${cards.length}`;

function stepWord(card, step, wanted = "span") {
  const words = [...card?.querySelectorAll("[data-word]") ?? []];
  if (step < 0) words.reverse();
  const word = words.slice(words.indexOf(marked) + 1).find(each => each.matches(wanted));
  if (!word) return;
  go(card);
  mark(word);
  [word, twins.get(word)].forEach(reveal);
}

document.addEventListener("keydown", event => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const pages = shown(), card = current(), isAtTop = !event.target.closest("article") && nav.getBoundingClientRect().top > 0;
  const at = isAtTop ? -1 : pages.indexOf(card);
  const typing = {Enter: () => go(pages[0]), Escape: () => (filter.value = "", applyFilter(), filter.blur())};
  const browsing = {
    "/": () => filter.focus(), j: () => go(pages[at + 1]), k: () => go(pages[at - 1]), Escape: () => mark(),
    ArrowRight: () => stepWord(card, 1), ArrowLeft: () => stepWord(card, -1),
    n: () => stepWord(card, 1, ".doubtful, .poor"),
    z: () => zoom(card, viewer => viewer.zoomRound()), Z: () => zoom(card, viewer => viewer.zoom(-1)),
  };
  const action = (event.target === filter ? typing : browsing)[event.key];
  if (action) event.preventDefault(), action();
});
