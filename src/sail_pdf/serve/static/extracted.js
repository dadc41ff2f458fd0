// Draws what was extracted: the page's tables, and an invoice's fields.

import {go, queryString, readAddress} from "./address.js";
import {$, counted, make, sentence, setText, whenChanged} from "./elements.js";
import {drawMarks, pointAt} from "./picture.js";

const FIELD_NAMES = {
  sender: "Sender", number: "Number", date: "Date", due_date: "Due date",
  currency: "Currency", net: "Net", tax: "Tax", total: "Total",
};

const needsChecking = cell => Boolean(cell.doubt || cell.conflict);
const cellClass = cell => cell.conflict ? "conflict" : cell.doubt ? "doubtful" : "";
const cellWarning = cell => [cell.conflict, cell.doubt].filter(Boolean).map(sentence).join(" ");

function pointsAt(element, shares) {
  element.onpointerenter = element.onfocus = () => pointAt(shares);
  return element;
}

function cellElement(cell) {
  const properties = {rowSpan: cell.rows, colSpan: cell.columns, dir: "auto", title: cellWarning(cell)};
  const element = make(cell.header ? "th" : "td", {...properties, className: cellClass(cell)}, cell.text);
  element.classList.toggle("figure", cell.check !== null);
  return pointsAt(element, cell.shares);
}

// A place that no cell covers gets an empty one, or the cells after it would slip into the wrong column.
function tableElement(cells) {
  const rows = [], covered = new Set();
  for (const cell of cells.toSorted((one, other) => one.row - other.row || one.column - other.column)) {
    while (rows.length < cell.row + cell.rows) rows.push(make("tr", {}));
    for (let column = 0; column < cell.column; column++) {
      if (!covered.has(`${cell.row} ${column}`)) rows[cell.row].append(make("td", {}));
      covered.add(`${cell.row} ${column}`);
    }
    for (let row = cell.row; row < cell.row + cell.rows; row++) {
      for (let column = cell.column; column < cell.column + cell.columns; column++) covered.add(`${row} ${column}`);
    }
    rows[cell.row].append(cellElement(cell));
  }
  return make("table", {}, ...rows);
}

// One line for each different warning, with the cells that it is about.
function warningsOf(cells) {
  const lines = [...Map.groupBy(cells.filter(needsChecking), cellWarning)].map(([warning, warned]) => {
    const buttons = warned.map(cell => pointsAt(make("button", {className: cellClass(cell)}, cell.text), cell.shares));
    return make("li", {}, ...buttons.flatMap(button => [button, " "]), warning);
  });
  return lines.length ? make("ul", {}, ...lines) : null;
}

function tableSection(cells, number, count, {path, page}) {
  const name = count > 1 ? `Table ${number}` : "Table", toCheck = cells.filter(needsChecking).length;
  const notes = [];
  if (cells.some(cell => cell.score !== null)) notes.push("Read by OCR, which can drop a minus or a decimal point.");
  if (toCheck) notes.push(`Compare ${counted(toCheck, "marked cell")} with the page: the CSV has no marks.`);
  const href = "table.csv" + queryString({path, page, table: number});
  return make("section", {},
    make("div", {className: "tools"},
      make("a", {className: "button", href}, `${name} as CSV`), make("p", {className: "note"}, notes.join(" "))),
    warningsOf(cells),
    tableElement(cells));
}

const drawTables = whenChanged((tables, error, page) => {
  if (tables?.length && page) {
    $("#tables").replaceChildren(...tables.map((cells, index) => tableSection(cells, index + 1, tables.length, page)));
  } else {
    $("#tables").textContent = error ? sentence(error.message) : tables ? "This page has no table." : "Loading…";
  }
  $("#tables").scrollTo(0, 0);
});

const drawCellMarks = whenChanged((tables, image) => {
  const cells = tables && image ? tables.flat().filter(cell => needsChecking(cell) && cell.shares) : [];
  drawMarks("cell", cells.map(cell => ({shares: cell.shares, className: cellClass(cell), title: cellWarning(cell)})));
});

function fieldElement(field, place) {
  const isHere = field.page === place.page, isElsewhere = field.page && !isHere;
  const button = make("button", {className: field.sure ? "" : "doubtful"},
    make("small", {}, FIELD_NAMES[field.name] ?? field.name, isElsewhere && `, on page ${field.page}`),
    make("bdi", {}, field.value),
    !field.sure && make("small", {}, field.why ? sentence(`not sure: ${field.why}`) : "Not sure."));
  if (field.sure && field.why) button.title = sentence(field.why);
  button.dataset.field = field.name;
  button.onclick = () => isElsewhere ? go({...readAddress(), ...place, page: field.page}) : pointAt(field.shares);
  return pointsAt(button, isHere ? field.shares : null);
}

const drawFields = whenChanged((fields, path, page) => {
  const found = (fields ?? []).filter(field => field.value !== null);
  const focused = document.activeElement.dataset?.field;
  $("#fields").replaceChildren(...found.map(field => fieldElement(field, {path, page})));
  $("#fields").hidden = !found.length;
  if (focused) $(`[data-field="${focused}"]`)?.focus();
});

const drawFieldMarks = whenChanged((fields, page, image) => {
  const printedHere = fields && image ? fields.filter(field => field.page === page && field.shares) : [];
  drawMarks("field", printedHere.map(({name, sure, shares}) =>
    ({shares, className: sure ? "" : "doubtful", title: FIELD_NAMES[name] ?? name})));
});

export function drawExtracted({address, place, page, picture, tables, fields}) {
  const isOpen = address.view === "tables" && !page.error, count = tables.value?.length ?? 0;
  const toCheck = (tables.value ?? []).flat().filter(needsChecking).length;
  $("#show-tables").hidden = !count && !isOpen && !tables.error;
  $("#show-tables").ariaPressed = isOpen;
  $("#show-tables").classList.toggle("doubtful", toCheck > 0);
  setText($("#show-tables"), (count > 1 ? `${count} tables` : "Table") + (toCheck ? `, ${toCheck} to check` : ""));
  $("#tables").hidden = !isOpen;
  drawTables(tables.value, tables.error, page.value);
  drawCellMarks(isOpen ? tables.value : undefined, picture.value?.image);

  drawFields(page.error ? undefined : fields.value, place?.path, place?.page);
  drawFieldMarks(fields.value, place?.page, picture.value?.image);
}
