// The row of photos, each with its thumbnail and confidence.

import { $, make, percent, setPicture } from "./dom.js";
import { asRead } from "./preview.js";
import { superseding } from "./status.js";
import { service, work } from "./work.js";

export class Strip {
  #tiles = new Map();

  constructor({ chosen, unreadable }) {
    Object.assign(this, { chosen, unreadable });
  }

  show() {
    for (const [photo, tile] of this.#tiles) {
      if (work.photos.includes(photo)) continue;
      setPicture(tile.querySelector("img"), null);
      tile.remove();
      this.#tiles.delete(photo);
    }
    for (const photo of work.photos) {
      const tile = this.#tiles.get(photo) ?? this.#add(photo), known = photo.confidence !== null;
      tile.querySelector("input").checked = photo === work.photo;
      tile.querySelector("small").textContent = known ? percent(photo.confidence) : "…";
      tile.classList.toggle("doubtful", known && photo.confidence < service.doubt);
    }
    $("strip").hidden = $("download-all").hidden = work.photos.length < 2;
    $("download-all").textContent = `Download all ${work.photos.length} as ZIP`;
  }

  // One at a time, so that the photo in hand keeps most of the service.
  fetchThumbnails = superseding(async (signal) => {
    for (const [photo, tile] of work.photos.length > 1 ? this.#tiles : []) {
      if (tile.querySelector("img[src]")) continue;
      try {
        const response = await photo.call("map", asRead(160), signal, { once: true });
        setPicture(tile.querySelector("img"), await response.blob());
        photo.confidence ??= Number(response.headers.get("Popout-Confidence"));
        this.show();
      } catch (error) {
        signal.throwIfAborted();
        this.unreadable(photo, error);
      }
    }
  });

  #add(photo) {
    const radio = make("input", { type: "radio", name: "photo", onchange: () => this.chosen(photo) });
    const name = make("span", {}, photo.file.name);
    const tile = make("label", { title: photo.file.name }, radio, make("img", { alt: "" }), name, make("small"));
    this.#tiles.set(photo, $("strip").appendChild(tile));
    return tile;
  }
}
