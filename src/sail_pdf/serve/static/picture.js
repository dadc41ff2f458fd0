// Draws the page's picture, and the marks on it.

import {queryString} from "./address.js";
import {$, make, pageName, whenChanged} from "./elements.js";

export const viewer = new Viewer($("figure"));

const WHOLE_PAGE = [0, 0, 1, 1];
const LEAST_PIXELS = 1e4, MOST_PIXELS = 16e6;
const OVERSAMPLING = 1.3;  // the browser scales a slightly larger picture down more sharply than an exact one
const REST_MILLISECONDS = 120;  // after a zoom or a scroll, before the part in view is drawn anew

let shown = null, restTimer;

// A part of the page, with as many pixels as the screen has for it. `modified` keeps an older file's picture away.
async function loadPart({path, page, modified}, [x, y, width, height], signal) {
  const {offsetWidth, offsetHeight} = viewer.figure;
  const onScreen = width * offsetWidth * height * offsetHeight * devicePixelRatio ** 2;
  const pixels = Math.round(Math.max(LEAST_PIXELS, Math.min(OVERSAMPLING * onScreen, MOST_PIXELS)));
  const image = make("img", {src: "picture" + queryString({path, page, x, y, width, height, pixels, modified}), alt: ""});
  signal?.addEventListener("abort", () => image.complete || image.removeAttribute("src"));
  await image.decode().catch(() => Promise.reject(new Error("the page could not be drawn")));
  return {image, drawnWidth: offsetWidth};
}

export const loadPicture = (place, signal) => loadPart(place, WHOLE_PAGE, signal);

export function sharpen() {
  clearTimeout(restTimer);
  restTimer = setTimeout(async () => {
    const wanted = shown, part = viewer.visible;
    if (!wanted || viewer.figure.offsetWidth <= wanted.drawnWidth) return;
    const detail = await loadPart(wanted.page, part).catch(() => null);
    if (!detail || wanted !== shown) return;
    $(".detail")?.remove();
    detail.image.className = "detail";
    viewer.place(detail.image, part);
  }, REST_MILLISECONDS);
}

// The figure gets the page's shape before its picture is asked for, since its size decides how many pixels that has.
export const shapeFigure = whenChanged((path, number, width, height) => {
  viewer.figure.style.aspectRatio = width ? `${width} / ${height}` : "";
  viewer.zoom(-viewer.step, [0, 0]);
  viewer.pane.scrollTo(0, 0);
});

const drawImage = whenChanged((picture, page) => {
  for (const image of viewer.figure.querySelectorAll("img")) image.remove();
  shown = picture && {...picture, page};
  if (!picture) return;
  picture.image.alt = `${page.file}, ${pageName(page)}`;
  viewer.figure.prepend(picture.image);
  sharpen();
});

// Replace the marks of one kind. Each has its `shares` of the page, and perhaps a further class and a title.
export function drawMarks(kind, marks) {
  for (const old of viewer.figure.querySelectorAll(`i.${kind}`)) old.remove();
  return marks.map(({shares, className = "", title = ""}) =>
    Object.assign(viewer.box(shares, `${kind} ${className}`.trim()), {title}));
}

// Another view gives the picture another height, so the marks are brought into it again.
const drawHitMarks = whenChanged((image, sharesAsJson, view) => {
  const marks = drawMarks("hit", image ? JSON.parse(sharesAsJson).map(shares => ({shares})) : []);
  marks.reverse().forEach(reveal);  // as many of them as fit, and the first for certain
});

// Show on the picture where a field or a cell is printed.
export function pointAt(shares) {
  drawMarks("pointed", shown && shares ? [{shares}] : []).forEach(reveal);
}

export function drawPicture({address, place, page, picture, hit}) {
  const isHitsPage = hit && hit.path === place?.path && hit.page === place.page;
  if (shown?.image !== picture.value?.image) pointAt(null);
  drawImage(picture.value, page.value);
  drawHitMarks(picture.value?.image, JSON.stringify(isHitsPage ? hit.shares : []), address.view);
}
