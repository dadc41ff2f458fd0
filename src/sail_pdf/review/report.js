const cards = [...document.querySelectorAll("article")], filter = document.querySelector("input");
const shown = () => cards.filter(card => !card.hidden), twins = new Map();
const {sure, doubtful} = document.body.dataset;
let marked;

for (const word of document.querySelectorAll("[data-word]")) {
  const [x, y, width, height, score] = word.dataset.word.split(" ").map(Number), box = document.createElement("i");
  box.style.cssText = `left: ${x / 10}%; top: ${y / 10}%; width: ${width / 10}%; height: ${height / 10}%`;
  box.className = word.className = score >= sure ? "sure" : score >= doubtful ? "doubtful" : "poor";
  word.closest("article").querySelector("figure").append(box);
  twins.set(word, box).set(box, word);
}

function mark(word) {
  for (const old of document.querySelectorAll(".marked")) old.classList.remove("marked");
  if (marked) marked.closest("article").querySelector("output").value = "";
  marked = word;
  if (!word) return;
  for (const each of [word, twins.get(word)]) each.classList.add("marked");
  const score = word.dataset.word.split(" ").pop();
  word.closest("article").querySelector("output").value = `${word.textContent} scored ${score}`;
}

function reveal(element) {  // scrolls its own pane only, so that the other stays still under the pointer
  const pane = element.closest(".pane"), inner = element.getBoundingClientRect(), outer = pane.getBoundingClientRect();
  if (inner.top < outer.top || inner.bottom > outer.bottom) pane.scrollTop += inner.top - outer.top - outer.height / 2;
  if (inner.left < outer.left || inner.right > outer.right) pane.scrollLeft += inner.x - outer.x - outer.width / 2;
}

function zoom(figure, x = 0.5, y = 0.5) {  // about a point, in shares of the picture
  const pane = figure.parentElement;
  figure.classList.toggle("zoomed");
  pane.scrollTo(x * figure.offsetWidth - pane.clientWidth / 2, y * figure.offsetHeight - pane.clientHeight / 2);
  if (marked) reveal(twins.get(marked));
}

document.addEventListener("click", ({target, x, y}) => {
  const figure = target.closest("figure"), box = figure?.getBoundingClientRect();
  if (figure) zoom(figure, (x - box.x) / box.width, (y - box.y) / box.height);
});

document.addEventListener("pointermove", ({target}) => {
  if (!twins.has(target)) return mark();
  mark(target.dataset.word ? target : twins.get(target));
  reveal(twins.get(target));
});

function applyFilter() {
  const plain = text => text.normalize("NFKC").toLowerCase();
  for (const card of cards) card.hidden = !plain(card.dataset.name).includes(plain(filter.value.trim()));
  document.querySelector("nav output").value = `${shown().length} of ${cards.length}`;
}
filter.addEventListener("input", applyFilter);
applyFilter();

function go(card) {
  card?.focus({preventScroll: true});
  card?.scrollIntoView();
}

function stepWord(card, step, wanted = "span") {
  const words = [...card.querySelectorAll("[data-word]")];
  if (step < 0) words.reverse();
  const word = words.slice(words.indexOf(marked) + 1).find(each => each.matches(wanted));
  if (!word) return;
  go(card);
  mark(word);
  [word, twins.get(word)].forEach(reveal);
}

document.addEventListener("keydown", event => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const pages = shown(), at = pages.indexOf(event.target.closest("article")), card = pages[Math.max(at, 0)];
  const typing = {Enter: () => go(pages[0]), Escape: () => (filter.value = "", applyFilter(), filter.blur())};
  const browsing = {
    "/": () => filter.focus(), j: () => go(pages[at + 1]), k: () => go(pages[at - 1]), Escape: () => mark(),
    ArrowRight: () => card && stepWord(card, 1), ArrowLeft: () => card && stepWord(card, -1),
    n: () => card && stepWord(card, 1, ":not(.sure)"), z: () => card && zoom(card.querySelector("figure")),
  };
  const action = (event.target === filter ? typing : browsing)[event.key];
  if (action) event.preventDefault(), action();
});
