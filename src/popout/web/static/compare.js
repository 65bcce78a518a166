// Several methods' maps side by side, made only while that section is open.

import { PREVIEW } from "./actions.js";
import { $, make, setPicture } from "./dom.js";
import { superseding } from "./status.js";
import { service, work } from "./work.js";

const FIRST = ["guided", "ranking", "mil", "rc"];

const entries = service.methods.map((method) => {
  const box = make("input", { type: "checkbox", checked: FIRST.includes(method), onchange: () => compare() });
  const image = make("img", { alt: `The map by ${method}` });
  const figure = make("figure", {}, make("figcaption", {}, method), image);
  $("compared").append(make("label", { className: "tick" }, box, method));
  $("comparison").append(figure);
  return { method, box, image, figure, photo: null };
});

export const compare = superseding(async (signal) => {
  const { photo } = work;
  for (const entry of entries) {
    entry.figure.hidden = !entry.box.checked;
    if (entry.photo !== photo) setPicture(entry.image, (entry.photo = null));
  }
  for (const entry of $("compare").open ? entries.filter(({ box, photo }) => box.checked && !photo) : []) {
    const response = await photo.call("map", [["method", entry.method], ["preview", PREVIEW], ["format", "jpg"]], signal);
    setPicture(entry.image, await response.blob());
    entry.photo = photo;
  }
});

$("compare").ontoggle = () => compare();
