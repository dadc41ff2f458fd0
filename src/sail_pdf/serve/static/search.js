// The page has one state: the address, and the server's answers to what the address asks.
// Whatever the user does changes the address, and `render` then draws everything from the state.

import {amend, go, readAddress} from "./address.js";
import {Answer, Unreachable, fetchJson} from "./answers.js";
import {drawArchive} from "./archive.js";
import {$, whenChanged} from "./elements.js";
import {drawExtracted} from "./extracted.js";
import {MOST_HITS, addressOf, drawHits, hitLinks} from "./hits.js";
import {drawFrame, drawProgressOfPage} from "./pane.js";
import {drawPicture, loadPicture, shapeFigure, sharpen, viewer} from "./picture.js";

const BUSY_POLL_MILLISECONDS = 1000, IDLE_POLL_MILLISECONDS = 2500;
const MORE_HITS_FACTOR = 3;

const form = $("form");
const narrow = matchMedia("(max-width: 50rem), (max-height: 30rem)");  // as in search.css: the hits or the page

// `edition` goes up when the index has changed, which makes every question a new one on the same subject.
const fromApi = route => ({edition, ...values}, signal) => fetchJson(route, values, signal);
const answers = {
  search: new Answer(fromApi("search"), ({q, folder}) => [q, folder]),
  page: new Answer(fromApi("page"), ({path, page}) => [path, page]),
  picture: new Answer(loadPicture, question => question),
  tables: new Answer(fromApi("tables"), ({path, page}) => [path, page]),
  fields: new Answer(fromApi("fields"), ({path}) => path),
  failures: new Answer(fromApi("failures"), () => "all"),
};
const state = {...answers, archive: null, isReachable: true, edition: 0};
const lastPages = new Map();  // by path, so that pages can be turned faster than they load

// A hit keeps being the chosen one when its file has moved, or another chunk of its page now ranks best.
function chosenHit(address, hits) {
  const named = hits.find(hit => hit.chunk_id === address.hit);
  if (named || !address.path) return named ?? hits[0];
  return hits.find(hit => hit.path === address.path && hit.page === address.page);
}

function openPlace(address, hit) {
  const source = address.path ? address : narrow.matches ? null : hit;
  return source ? {path: source.path, page: source.page} : null;
}

// Only another search replaces what is typed in the box.
const drawQuestion = whenChanged(q => {
  form.q.value = q;
  document.title = q ? `${q} – Search` : "Search";
});

const moveFocus = whenChanged(isReading => {
  if (narrow.matches) (isReading ? $("#page") : $("ol a[aria-current]"))?.focus({preventScroll: true});
});

function render() {
  const address = state.address = readAddress(), {q, folder, k} = address, {edition} = state;
  state.search.ask(q ? {q, folder, k, edition} : null);
  state.failures.ask($("#failures").open ? {edition} : null);
  state.hit = chosenHit(address, state.search.value?.hits ?? []);
  const place = state.place = openPlace(address, state.hit);
  const page = state.page.ask(place && {...place, edition}).value;
  if (page && address.path && page.path !== address.path) return amend({path: page.path});  // the file has moved
  if (page) lastPages.set(page.path, page.last_page);
  state.lastPage = lastPages.get(place?.path);

  document.body.classList.toggle("reading", Boolean(address.path));
  drawQuestion(q);
  drawArchive(state);
  drawHits(state);
  drawFrame(state);
  shapeFigure(place?.path, place?.page, page?.width, page?.height);
  const hasPicture = page && !$("#picture").hidden;
  state.picture.ask(hasPicture ? {...place, modified: page.modified} : null);
  state.tables.ask(page ? {...place, edition} : null);
  state.fields.ask(place && (page || state.fields.value) ? {path: place.path, edition} : null);
  drawExtracted(state);
  drawPicture(state);
  drawProgressOfPage(state);
  moveFocus(Boolean(address.path));
}

function retry(wanted) {
  for (const answer of Object.values(answers)) if (wanted(answer)) answer.reload();
  render();
}

// The hits are renewed when an update ends, and not under the pointer all the way through it.
let drawnFor = null;
function renewIfChanged(archive) {
  drawnFor ??= archive;
  const hasEnded = !archive.updating || archive.updates !== drawnFor.updates;
  if (archive.version === drawnFor.version || (!hasEnded && state.search.value?.hits.length)) return;
  drawnFor = archive;
  state.edition++;
  if (state.page.value && !state.address.path) amend(addressOf(state.hit, state.address));  // the open page stays
}

// What failed is asked again once the server is back, or an update has ended.
async function followArchive() {
  const wasReachable = state.isReachable, updatesBefore = state.archive?.updates;
  const archive = await fetchJson("status").catch(error => error);
  state.isReachable = !(archive instanceof Unreachable);
  state.statusError = state.isReachable && archive instanceof Error ? archive.message : null;
  if (!(archive instanceof Error)) {
    state.archive = archive;
    renewIfChanged(archive);
  }
  const hasNews = !wasReachable || (updatesBefore !== undefined && updatesBefore !== state.archive.updates);
  retry(({error}) => state.isReachable && error && (hasNews || error instanceof Unreachable));
  setTimeout(followArchive, archive.updating === false ? IDLE_POLL_MILLISECONDS : BUSY_POLL_MILLISECONDS);
}

function openHit(link) {
  const wanted = readAddress(link.search);
  if (narrow.matches && !state.address.path) amend({hit: wanted.hit});  // so that Back returns to this hit
  go({...wanted, view: state.address.view});
}

function stepHit(step) {
  const links = hitLinks(), link = links[links.findIndex(each => each.ariaCurrent) + step];
  link?.focus();
  if (link) openHit(link);
}

function turnPage(step) {
  const {address, hit, place} = state;
  go({...address, hit: address.hit || hit?.chunk_id, path: place.path, page: place.page + step});
}

function toggleView(view) {
  amend({view: state.address.view === view ? "" : view});
}

function zoom(steps) {
  viewer.zoom(steps);
  sharpen();
}

async function copyText() {
  try {
    await navigator.clipboard.writeText(state.page.value.text);
    $("#copy").textContent = "Copied";
  } catch {
    amend({view: "text"});  // the browser refused, so the user can select it
  }
}

form.onsubmit = form.folder.onchange = event => {
  event.preventDefault();
  const wanted = {q: form.q.value.trim(), folder: form.folder.value};
  if (wanted.q === state.address.q && wanted.folder === state.address.folder) state.search.reload();
  go(wanted);
  $("#results").scrollTo(0, 0);
};
$("ol").onclick = event => {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  openHit(link);
};
$("#more").onclick = () => amend({k: Math.min(MORE_HITS_FACTOR * state.search.value.hits.length, MOST_HITS)});
$("#search-again").onclick = () => retry(answer => answer.error);
$("#retry").onclick = () => retry(answer => answer.error || answer === state.page);
$("#failures").ontoggle = render;
$("#close").onclick = () => go({...state.address, path: "", page: 0});
$("#previous").onclick = () => turnPage(-1);
$("#next").onclick = () => turnPage(1);
$("#in").onclick = () => zoom(1);
$("#out").onclick = () => zoom(-1);
$("#show-text").onclick = () => toggleView("text");
$("#show-tables").onclick = () => toggleView("tables");
$("#copy").onclick = copyText;
viewer.figure.ondblclick = event => {
  viewer.zoomRound(viewer.pointOf(event));
  sharpen();
};
viewer.pane.onscroll = window.onresize = sharpen;
narrow.onchange = window.onpopstate = render;
addEventListener("statechange", render);

const press = selector => () => state.place && $(selector).click();
const BROWSING_KEYS = {
  "/": () => form.q.select(), j: () => stepHit(1), k: () => stepHit(-1),
  "[": press("#previous"), "]": press("#next"), "+": press("#in"), "=": press("#in"), "-": press("#out"),
  Escape: () => narrow.matches && press("#close")(),
};
const TYPING_KEYS = {ArrowDown: () => hitLinks()[0]?.focus()};

document.onkeydown = event => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target === form.folder) return;
  const action = (event.target === form.q ? TYPING_KEYS : BROWSING_KEYS)[event.key];
  if (!action) return;
  event.preventDefault();
  action();
};

render();
followArchive();
