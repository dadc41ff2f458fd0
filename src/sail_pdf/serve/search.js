// The address is the state: q and folder for the search, hit for the chunk that is marked, path and page for the view.
const $ = selector => document.querySelector(selector);
const form = $("form"), list = $("ol"), viewer = new Viewer($("figure"));
const narrow = matchMedia("(max-width: 50rem)"), HITS = 10, MOST_HITS = 100, MOST_PIXELS = 16e6;
let search = {key: "", hits: []}, shown = {}, archive = {}, sharpening;

const address = () => Object.fromEntries(new URLSearchParams(location.search));
const query = values => "?" + new URLSearchParams(Object.entries(values).filter(([, value]) => value));
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const pageName = ({page, label}) => `page ${label && label !== `${page}` ? `${label} (${page})` : page}`;

// A table's rows keep their lines, and prose is reflowed.
const hasRows = text => (text.match(/[\d%)]$/gm) ?? []).length > Math.max(2, text.split("\n").length / 3);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

async function get(route, values = {}) {
  const response = await fetch(`api/${route}${query(values)}`).catch(() => null);
  if (!response || response.status === 403) throw Error("The server does not answer. Is it still running?");
  const answer = await response.json().catch(() => ({error: "the server failed"}));
  if (!response.ok) throw Error(`That did not work: ${answer.error}.`);
  return answer;
}

function go(values) {
  history.pushState(null, "", query(values));
  return render();
}

// The server counts in characters, where a string counts in halves of some.
function marked(hit, start, end) {
  const characters = [...hit.passage], nodes = [];
  for (const [left, right] of [...hit.marks, [end, end]]) {
    if (left < start || right > end) continue;
    nodes.push(characters.slice(start, left).join(""));
    if (right > left) nodes.push(make("mark", {}, characters.slice(left, start = right).join("")));
  }
  return nodes;
}

function hitItem(hit, {q, folder, k}) {
  const length = text => [...text].length, start = length(hit.passage.slice(0, Math.max(0, hit.passage.indexOf(hit.text))));
  const end = start + length(hit.text), around = (...span) => make("span", {className: "around"}, ...marked(hit, ...span));
  const notes = [pageName(hit), hit.found_in !== "text" && `in its ${hit.found_in}`];
  notes.push(hit.also_in.length && `also in ${hit.also_in.map(path => path.replace(archive.root, "")).join(", ")}`);
  return make("li", {}, make("a", {href: query({q, folder, k, hit: hit.chunk_id, path: hit.path, page: hit.page})},
    make("b", {}, make("bdi", {title: hit.path}, hit.path.replace(archive.root, ""))), " ",
    make("small", {}, notes.filter(Boolean).join(" · ")),
    make("p", {className: "heading", dir: "auto"}, hit.heading ?? ""),
    make("p", {className: hasRows(hit.text) ? "passage rows" : "passage", dir: "auto"},
      around(0, start), ...marked(hit, start, end), around(end, length(hit.passage)))));
}

async function runSearch({q, folder, k}) {
  const own = search = {key: query({q, folder, k}), hits: []};
  let said = [];
  if (q) {
    $("#message").textContent = "Searching…";
    list.ariaBusy = true;
    try {
      const {hits, notices, poor} = await get("search", {q, folder, k});
      const verdict = poor ? "Even the best hit is a poor one: the documents may not answer this." : counted(hits.length, "hit");
      own.hits = hits;
      said = [hits.length ? verdict : "No hits. Try other words, or fewer operators.", ...notices];
    } catch (error) {
      said = [error.message];
    }
  }
  if (own !== search) return;
  list.ariaBusy = false;
  list.replaceChildren(...own.hits.map(hit => hitItem(hit, {q, folder, k})));
  $("#message").textContent = said.join("\n");
  $("#more").hidden = own.hits.length < (k ?? HITS) || own.hits.length >= MOST_HITS;
}

function pictureOf([x, y, width, height]) {
  const pixels = width * viewer.figure.offsetWidth * height * viewer.figure.offsetHeight * devicePixelRatio ** 2;
  const part = {x, y, width, height, pixels: Math.round(Math.max(1e4, Math.min(1.3 * pixels, MOST_PIXELS)))};
  return make("img", {src: "picture" + query({path: shown.path, page: shown.page, ...part}), alt: ""});
}

// Once the view has come to rest, the part that is seen is drawn anew at the screen's own resolution.
function sharpen() {
  clearTimeout(sharpening);
  sharpening = setTimeout(async () => {
    if (!viewer.figure.offsetWidth || viewer.figure.offsetWidth <= shown.drawnWidth) return;
    const own = shown, part = viewer.visible, detail = pictureOf(part);
    detail.className = "detail";
    if (await detail.decode().then(() => own !== shown, () => true)) return;
    $(".detail")?.remove();
    viewer.place(detail, part);
  }, 120);
}

function showText(isText) {
  $("#text").hidden = !isText;
  $("#picture").hidden = isText;
  $("#show-text").ariaPressed = isText;
}

function showProblem(problem) {
  $("#problem").textContent = problem ? `No picture: ${problem}.` : "";
  $("#problem").hidden = !problem;
  $("#show-text").disabled = $("#in").disabled = $("#out").disabled = Boolean(problem);
  showText(Boolean(problem));
}

async function showPage(path, page, hit) {
  const own = shown = {path, page: Number(page), hit}, place = {path, page};
  const found = await get("page", place).catch(error => ({file: path, page, text: "", problem: error.message}));
  if (own !== shown) return;
  $("h2").replaceChildren(make("bdi", {}, found.file), " ", make("small", {}, `${pageName(found)} of ${found.last_page}`));
  $("#previous").disabled = page <= 1;
  $("#next").disabled = !(page < found.last_page);
  $("#original").href = `original${query(place)}#page=${page}`;
  $("#original").hidden = /is gone/.test(found.problem);
  $("#text").textContent = found.text || "This page has no text.";
  $("#copy").textContent = "Copy the text";
  $("#tables").replaceChildren();
  viewer.figure.replaceChildren();
  showProblem(found.problem);
  if (!found.problem) {
    viewer.figure.style.aspectRatio = `${found.width} / ${found.height}`;
    viewer.zoom(-viewer.step, [0, 0]);
    const picture = Object.assign(pictureOf([0, 0, 1, 1]), {alt: `${found.file}, ${pageName(found)}`});
    picture.onerror = () => own === shown && showProblem("the page cannot be drawn");
    own.drawnWidth = viewer.figure.offsetWidth;
    viewer.figure.append(picture);
    const boxes = hit?.path === path && hit.page === own.page ? hit.shares.map(shares => viewer.box(shares, "")) : [];
    boxes.reverse().forEach(reveal);
    await picture.decode().catch(() => {});
  }
  const tables = await get("tables", place).catch(() => []);
  const link = (_, index) => make("a", {className: "button", href: "table.csv" + query({...place, table: index + 1})},
    tables.length > 1 ? `Table ${index + 1} as CSV` : "Table as CSV");
  if (own === shown) $("#tables").replaceChildren(...tables.map(link));
}

async function render(again = false) {
  const state = address(), {q, folder, k} = state;
  if (!again) {
    form.q.value = q ?? "";
    form.folder.value = folder ?? "";
  }
  document.title = q ? `${q} – Search` : "Search";
  if (again || search.key !== query({q, folder, k})) await runSearch(state);
  if (query(state) !== query(address())) return;
  const hit = search.hits.find(hit => hit.chunk_id === state.hit) ?? (state.path ? undefined : search.hits[0]);
  list.querySelectorAll("a").forEach((link, index) => link.ariaCurrent = search.hits[index] === hit ? "true" : null);
  const {path, page} = state.path ? state : hit ?? {}, wasReading = document.body.classList.contains("reading");
  $("#page").hidden = !path;
  document.body.classList.toggle("reading", Boolean(state.path));
  if (narrow.matches && wasReading !== Boolean(state.path)) (state.path ? $("#page") : $("a[aria-current]"))?.focus();
  if (!path || (narrow.matches && !state.path)) shown = {};
  else if (path !== shown.path || Number(page) !== shown.page || hit?.chunk_id !== shown.hit?.chunk_id) {
    showPage(path, page ?? 1, hit);
  }
}

function describe({documents, pages, need_ocr, unreadable, failed, updating, steps, errors}) {
  const doing = Object.entries(steps).map(([step, {done, total}]) =>
    step[0].toUpperCase() + step.slice(1) + (total ? ` ${done.toLocaleString("en")} of ${counted(total, "page")}.` : "…"));
  return [
    `${counted(documents, "document")}, ${counted(pages, "page")}.`,
    ...doing,
    updating && "You can search what is done so far.",
    need_ocr && `Still in need of OCR: ${counted(need_ocr, "page")}.`,
    unreadable && `Unreadable: ${counted(unreadable, "page")}.`,
    failed && `Files or pages that failed: ${failed}.`,
    ...errors.map(error => `The update stopped: ${error}.`),
  ].filter(Boolean).join(" ");
}

async function watch() {
  const before = archive;
  try {
    archive = await get("status");
    $("#archive").textContent = describe(archive);
    const {done, total} = archive.steps.reading ?? archive.steps.indexing ?? {};
    $("progress").hidden = !archive.updating;
    if (total) $("progress").value = done / total;
    if (`${archive.folders}` !== `${before.folders}`) {
      const chosen = form.folder.value || address().folder;
      form.folder.length = 1;
      for (const name of archive.folders) form.folder.add(new Option(name, name, false, name === chosen));
      form.folder.hidden = !archive.folders.length;
    }
    if (before.pages !== undefined && before.pages !== archive.pages && !search.hits.length) render(true);
  } catch (error) {
    $("#archive").textContent = error.message;
  }
  setTimeout(watch, archive.updating ? 1000 : 5000);
}

function turn(pages) {
  go({...address(), hit: shown.hit?.chunk_id, path: shown.path, page: shown.page + pages});
}

function zoom(steps) {
  viewer.zoom(steps);
  sharpen();
}

function submit(event) {
  event.preventDefault();
  search.key = "";
  go({q: form.q.value.trim(), folder: form.folder.value});
}

form.onsubmit = form.folder.onchange = submit;
list.onclick = event => {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(Object.fromEntries(new URLSearchParams(link.search)));
};
$("#more").onclick = () => go({...address(), k: Math.min(3 * search.hits.length, MOST_HITS)});
$("#close").onclick = () => go({...address(), path: "", page: ""});
$("#previous").onclick = () => turn(-1);
$("#next").onclick = () => turn(1);
$("#in").onclick = () => zoom(1);
$("#out").onclick = () => zoom(-1);
$("#show-text").onclick = () => showText($("#text").hidden);
$("#copy").onclick = () => navigator.clipboard.writeText($("#text").textContent).then(
  () => $("#copy").textContent = "Copied", () => showText(true));
viewer.figure.ondblclick = event => (viewer.zoomRound(viewer.pointOf(event)), sharpen());
viewer.pane.onscroll = window.onresize = sharpen;
window.onpopstate = narrow.onchange = () => render();

document.onkeydown = event => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const links = [...list.querySelectorAll("a")], isTyping = event.target.matches("input, select");
  const step = by => {
    const link = links[links.findIndex(link => link.ariaCurrent) + by];
    link?.focus();
    link?.click();
  };
  const press = selector => () => $("#page").hidden || $(selector).click();
  const browsing = {
    "/": () => form.q.select(), j: () => step(1), k: () => step(-1), Escape: press("#close"),
    "[": press("#previous"), "]": press("#next"), "+": press("#in"), "=": press("#in"), "-": press("#out"),
  };
  const typing = event.target === form.q ? {ArrowDown: () => links[0]?.focus()} : {};
  const action = (isTyping ? typing : browsing)[event.key];
  if (action) event.preventDefault(), action();
};

watch().then(() => render());
