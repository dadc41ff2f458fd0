const MOST_EXPLAINED = 20;  // files whose hidden pages the filter explains at once
const NUMBER_HEIGHT = 13, DIGIT_WIDTH = 6.5, NUMBER_GAP = 3;  // pixels, as in report.css

const cards = [...document.querySelectorAll("article")], nav = document.querySelector("nav");
const filter = nav.querySelector("input[type=search]");
const listed = JSON.parse(document.querySelector("#listed").textContent);
const viewers = new Map(cards.map(card => [card, new Viewer(card.querySelector("figure"))]));
const twins = new Map();  // a word's span in the text and its box on the picture, each by the other
const shown = () => cards.filter(card => !card.hidden);
const sharesOf = text => text.split(" ").slice(0, 4).map(number => number / 10000);
let marked, pointed;  // a mark stays until the next one, and pointing only while the pointer does

const overlap = (one, other) => one.x < other.x + other.width && other.x < one.x + one.width
  && one.y < other.y + other.height && other.y < one.y + one.height;

// The places around a block where its number could stand, the best first.
function placesBeside(block, width, height) {
  const left = block.x - width - NUMBER_GAP, right = block.x + block.width + NUMBER_GAP;
  const above = block.y - height - NUMBER_GAP, lastLine = block.y + block.height - height;
  const insideRight = block.x + block.width - width;
  const corners = [
    [left, block.y], [block.x, above], [right, block.y], [left, above], [insideRight, above],
    [insideRight, block.y], [insideRight, lastLine], [left, lastLine], [right, lastLine],
  ];
  return corners.map(([x, y]) => ({x, y, width, height}));
}

// A number goes where it covers no word. Where there is no such place, it shows only while its block is pointed at.
function placeNumbers(figure, numbers, words) {
  const {offsetWidth, offsetHeight} = figure;
  const inPixels = ([x, y, width, height]) =>
    ({x: x * offsetWidth, y: y * offsetHeight, width: width * offsetWidth, height: height * offsetHeight});
  const taken = words.map(inPixels);
  const isOnPage = ({x, y, width, height}) => x >= 0 && y >= 0 && x + width <= offsetWidth && y + height <= offsetHeight;
  for (const [number, block] of numbers) {
    const places = placesBeside(inPixels(block), DIGIT_WIDTH * (number.textContent.length + 1), NUMBER_HEIGHT);
    const free = places.find(place => isOnPage(place) && !taken.some(other => overlap(place, other)));
    const {x, y, width, height} = free ?? places.find(isOnPage) ?? places[0];
    Object.assign(number.style, {left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px`});
    number.classList.toggle("crowded", !free);
    if (free) taken.push(free);
  }
}

for (const [card, viewer] of viewers) {
  const numbers = new Map(), words = [];
  for (const block of card.querySelectorAll("[data-block]")) {
    const shares = sharesOf(block.dataset.block), number = viewer.box(shares, "number crowded");
    viewer.box(shares, "block");
    number.textContent = parseInt(block.dataset.label);
    block.onpointerenter = block.onpointerleave = ({type}) => number.classList.toggle("wanted", type === "pointerenter");
    numbers.set(number, shares);
  }
  for (const word of card.querySelectorAll("[data-word]")) {
    const shares = sharesOf(word.dataset.word), box = viewer.box(shares, word.className || "sure");
    twins.set(word, box).set(box, word);
    words.push(shares);
  }
  new ResizeObserver(() => placeNumbers(viewer.figure, numbers, words)).observe(viewer.figure);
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
  if (twins.has(target)) {
    mark(wordAt(target));
    reveal(twins.get(target));
  } else if (target.closest("figure")) {
    viewer.zoomRound(viewer.pointOf(event));
  } else if (target.matches("button")) {
    zoom(current(), viewer => viewer.zoom(Number(target.value)));
  }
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

// Names lack the folder that all files share, so a whole path that is pasted loses it too.
function wantedName() {
  const typed = plain(filter.value), root = plain(listed.root);
  return root && typed.startsWith(root) ? typed.slice(root.length) : typed;
}

function explainAbsent(wanted) {
  const onShow = new Set(cards.map(card => card.dataset.name));
  const absent = listed.files.filter(([name, account]) => account && plain(name).includes(wanted));
  const lines = absent.slice(0, MOST_EXPLAINED).map(([name, account]) =>
    onShow.has(name) ? `${name}: ${account}` : `${name} is in the table, but not shown. ${account}`);
  if (absent.length > MOST_EXPLAINED) lines.push(`And ${absent.length - MOST_EXPLAINED} more files.`);
  if (listed.files.length < listed.count) {
    lines.push(`The filter knows only ${listed.files.length.toLocaleString("en")} of the table's files.`);
  }
  return lines.length || shown().length ? lines : ["No file in the table has that name."];
}

function applyFilter() {
  const wanted = wantedName();
  for (const card of cards) card.hidden = !plain(card.dataset.name).includes(wanted);
  nav.querySelector("output").value = `${shown().length} of ${cards.length}`;
  const absent = document.querySelector("#absent"), lines = wanted ? explainAbsent(wanted) : [];
  absent.replaceChildren(...lines.map(textContent => Object.assign(document.createElement("p"), {textContent})));
  scrollBy(0, Math.min(0, absent.getBoundingClientRect().top - nav.offsetHeight));
}

function clearFilter() {
  filter.value = "";
  applyFilter();
  filter.blur();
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
  const typing = {Enter: () => go(pages[0]), Escape: clearFilter};
  const browsing = {
    "/": () => filter.focus(), j: () => go(pages[at + 1]), k: () => go(pages[at - 1]), Escape: () => mark(),
    ArrowRight: () => stepWord(card, 1), ArrowLeft: () => stepWord(card, -1),
    n: () => stepWord(card, 1, ".doubtful, .poor"),
    z: () => zoom(card, viewer => viewer.zoomRound()), Z: () => zoom(card, viewer => viewer.zoom(-1)),
  };
  const action = (event.target === filter ? typing : browsing)[event.key];
  if (!action) return;
  event.preventDefault();
  action();
});
