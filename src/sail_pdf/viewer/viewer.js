"use strict";

// Scrolls an element's own pane only, so that all else stays still under the pointer.
function reveal(element) {
  const pane = element.closest(".pane"), inner = element.getBoundingClientRect(), outer = pane.getBoundingClientRect();
  if (inner.top < outer.top || inner.bottom > outer.bottom) pane.scrollTop += inner.top - outer.top - outer.height / 3;
  if (inner.left < outer.left || inner.right > outer.right) {
    pane.scrollLeft += inner.x - outer.x - Math.max(0, outer.width - inner.width) / 2;
  }
}

// A page's picture with boxes on it. Places are shares of the upright page: left, top, width and height.
class Viewer {
  static ZOOMS = [1, 1.5, 2.25, 3.5, 5, 8, 12];

  constructor(figure) {
    this.figure = figure;
    this.pane = figure.parentElement;
    this.step = 0;
  }

  place(element, shares) {
    ["left", "top", "width", "height"].forEach((side, index) => element.style[side] = `${100 * shares[index]}%`);
    this.figure.append(element);
    return element;
  }

  box(shares, className) {
    return this.place(Object.assign(document.createElement("i"), {className}), shares);
  }

  get visible() {
    const {scrollLeft, scrollTop, clientWidth, clientHeight} = this.pane, {offsetWidth, offsetHeight} = this.figure;
    const left = scrollLeft / offsetWidth, top = scrollTop / offsetHeight;
    return [left, top, Math.min(clientWidth / offsetWidth, 1 - left), Math.min(clientHeight / offsetHeight, 1 - top)];
  }

  // By so many steps, about a point or else the middle of what is seen.
  zoom(steps, point) {
    const [left, top, width, height] = this.visible, [x, y] = point ?? [left + width / 2, top + height / 2];
    this.step = Math.max(0, Math.min(this.step + steps, Viewer.ZOOMS.length - 1));
    this.figure.style.setProperty("--zoom", Viewer.ZOOMS[this.step]);
    const {offsetWidth, offsetHeight} = this.figure;
    this.pane.scrollTo(x * offsetWidth - this.pane.clientWidth / 2, y * offsetHeight - this.pane.clientHeight / 2);
  }

  // One step in, and from the last step out again.
  zoomRound(point) {
    this.zoom(this.step === Viewer.ZOOMS.length - 1 ? -this.step : 1, point);
  }

  pointOf({clientX, clientY}) {
    const {x, y, width, height} = this.figure.getBoundingClientRect();
    return [(clientX - x) / width, (clientY - y) / height];
  }
}
