// Draws the frame of the open page: its name, its buttons, its text, and why it cannot be shown.

import {queryString} from "./address.js";
import {$, make, pageName, sentence, setText, whenChanged} from "./elements.js";

const drawHeading = whenChanged((file, where) => {
  $("h2").replaceChildren(make("bdi", {}, file), " ", make("small", {}, where));
});

const drawText = whenChanged((text, isLoaded) => {
  $("#text").textContent = isLoaded ? text || "This page has no text." : "";
  $("#text").scrollTo(0, 0);
  $("#copy").textContent = "Copy the text";
  $("#copy").disabled = !text;
});

export function drawFrame({address, place, page, lastPage}) {
  $("#page").hidden = !place;
  drawText(page.value?.text, Boolean(page.value));
  if (!place) return $("#original").removeAttribute("href");

  const where = pageName(page.value ?? place) + (lastPage ? ` of ${lastPage}` : "");
  drawHeading(page.value?.file ?? place.path.split("/").at(-1), where);
  $("#previous").disabled = place.page <= 1;
  $("#next").disabled = !(place.page < lastPage);
  $("#original").href = `original${queryString(place)}#page=${place.page}`;
  $("#original").hidden = Boolean(page.error) || page.value?.has_original === false;

  const lacksPicture = Boolean(page.value?.problem), showsText = address.view === "text" || lacksPicture;
  $("#text").hidden = !showsText || Boolean(page.error);
  $("#picture").hidden = showsText || Boolean(page.error);
  $("#show-text").ariaPressed = showsText;
  $("#show-text").disabled = lacksPicture || Boolean(page.error);
  $("#in").disabled = $("#out").disabled = $("#picture").hidden;
}

export function drawProgressOfPage({page, picture}) {
  const isWaiting = answer => answer.isLoading && !answer.value;
  $("#page").ariaBusy = isWaiting(page) || isWaiting(picture);
  $("#loading").hidden = !isWaiting(page) && !isWaiting(picture);

  const lack = page.value?.problem ?? picture.error?.message;
  const problem = page.error?.message ?? (lack && `no picture: ${lack}`);
  $("#problem").hidden = !problem;
  setText($("#problem span"), problem ? sentence(problem) : "");
}
