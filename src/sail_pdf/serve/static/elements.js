// Small helpers for drawing. Names and text from documents only ever become text nodes.

export const $ = selector => document.querySelector(selector);

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

// A function that calls `draw` only when an argument has changed, so that focus, scrolling and typing survive.
export function whenChanged(draw) {
  let before = null;
  return (...inputs) => {
    if (before?.every((input, index) => input === inputs[index])) return undefined;
    before = inputs;
    return draw(...inputs);
  };
}

// Setting the same text again would drop a selection, and make a screen reader repeat it.
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const sentence = text => text.charAt(0).toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");

export const pageName = ({page, label}) => `page ${label && label !== `${page}` ? `${label} (${page})` : page}`;

export const shortPath = (path, root) => root && path.startsWith(root) ? path.slice(root.length) : path;
