// Draws what the index holds, what is being added to it, and what could not be.

import {$, counted, make, sentence, setText, shortPath, whenChanged} from "./elements.js";

function describe({documents, pages, updating, steps}) {
  const lines = [`${counted(documents, "document")}, ${counted(pages, "page")}.`];
  for (const [step, {done, total}] of Object.entries(steps)) {
    lines.push(sentence(total ? `${step} ${done.toLocaleString("en")} of ${counted(total, "page")}` : step));
  }
  if (updating) lines.push("You can search what is done so far.");
  return lines.join(" ");
}

function drawProgress({updating, steps}) {
  const {done, total} = steps.reading ?? steps.indexing ?? {};
  $("progress").hidden = !updating;
  if (total) $("progress").value = done / total;
  else $("progress").removeAttribute("value");
}

// The values are whole paths, so that a bookmark does not depend on what else is indexed.
const drawFolders = whenChanged((root, foldersAsJson, chosen) => {
  const options = JSON.parse(foldersAsJson).map(folder => new Option(folder, root + folder));
  if (chosen && !options.some(option => option.value === chosen)) {
    options.push(new Option(shortPath(chosen, root), chosen));
  }
  $("select").replaceChildren(new Option("All folders", ""), ...options);
  $("select").value = chosen;
  $("select").hidden = !options.length;
});

// [1, 2, 3, 7] is "pages 1–3, 7".
function pageRanges(pages) {
  const runs = [];
  for (const page of pages) {
    if (runs.at(-1)?.last === page - 1) runs.at(-1).last = page;
    else runs.push({first: page, last: page});
  }
  const ranges = runs.map(({first, last}) => first === last ? first : `${first}–${last}`);
  return `${pages.length === 1 ? "page" : "pages"} ${ranges.join(", ")}`;
}

const drawFailures = whenChanged((failures, error, root) => {
  const entries = (failures ?? []).map(({path, pages, cause, cure}) => make("div", {},
    make("dt", {}, make("bdi", {title: path}, shortPath(path, root)), pages.length && `, ${pageRanges(pages)}`),
    make("dd", {}, sentence(cause), cure && ` ${cure}`)));
  const list = $("#failures dl");
  list.textContent = failures ? "" : error ? sentence(error.message) : "Loading…";
  for (const entry of entries) list.append(entry);
});

export function drawArchive({address, archive, isReachable, statusError, failures}) {
  drawFolders(archive?.root ?? "", JSON.stringify(archive?.folders ?? []), address.folder);
  const warnings = isReachable ? [] : ["The server does not answer. This page carries on when it is back."];
  if (statusError) warnings.push(sentence(statusError));
  if (archive && isReachable) {
    warnings.push(...archive.errors.map(error => sentence(`the update stopped: ${error}`)), ...archive.kept);
  }
  setText($("#warnings"), warnings.join("\n"));
  $("#warnings").hidden = !warnings.length;
  if (!archive) return;

  setText($("#archive"), describe(archive));
  drawProgress(isReachable ? archive : {updating: false, steps: {}});
  $("#failures").hidden = !archive.incomplete_files;
  setText($("#failures summary"), `${counted(archive.incomplete_files, "file")} could not be read, or only in part`);
  drawFailures(failures.value, failures.error, archive.root);
}
