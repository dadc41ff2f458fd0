// Drops the blocks that do not fit their column, and lays a link over each region. The PDF keeps the links' boxes.
const SECOND_CHANCES = 5;
const columns = [...document.querySelectorAll(".column:not(:has(.column))")];

function isTooWide(part) {
  return part.style.overflow !== "hidden" && part.clientWidth > 0 && part.scrollWidth > part.clientWidth + 8;
}

function overflowing(column) {
  const outer = column.parentElement.closest(".column");
  const bottom = Math.min(column.getBoundingClientRect().bottom, outer.getBoundingClientRect().bottom);
  return [...column.children].filter((block) => block.getBoundingClientRect().bottom > bottom);
}

// Everything is measured before anything is removed, so that the pages are laid out only a few times.
const blocks = columns.flatMap((column) => [...column.children]);
blocks.filter((block) => [block, ...block.querySelectorAll("div")].some(isTooWide)).forEach((block) => block.remove());
for (let round = 0; round < SECOND_CHANCES; round++) {
  columns.flatMap((column) => overflowing(column).slice(0, 1)).forEach((block) => block.remove());
}
columns.flatMap(overflowing).forEach((block) => block.remove());

const links = [...document.querySelectorAll("[data-kind]")].map((element, number) => {
  const page = element.closest(".page");
  const origin = page.getBoundingClientRect();
  const { left, top, width, height } = element.getBoundingClientRect();
  const hang = Math.max(0, -parseFloat(getComputedStyle(element).textIndent));
  const link = document.createElement("a");
  link.href = `https://region.invalid/${element.dataset.kind}/${number}`;
  const place = `left:${left - hang - origin.left}px;top:${top - origin.top}px;width:${width + hang}px;height:${height}px`;
  link.style = `position:absolute;${place}`;
  return [page, link];
});
links.forEach(([page, link]) => page.append(link));
