// Keeps the photo and its result up to date: a quick preview first, and the real thing on a close look.

import { PREVIEW, forShow, traits } from "./actions.js";
import { $, setPicture } from "./dom.js";
import { showNothing, showResult } from "./result.js";
import { superseding } from "./status.js";
import { request, valuesFor, work } from "./work.js";

export const asRead = (preview) => [["style", "photo"], ["format", "jpg"], ...(preview ? [["preview", preview]] : [])];

export class Preview {
  #photo = { of: null, whole: false };
  #whole = null; // Whether the result in view is at full size; null while there is none.

  // `opened(photo)` comes once its size is known, and `answered(response or null, error)` after each result.
  constructor({ isClose, opened, unreadable, answered }) {
    Object.assign(this, { isClose, opened, unreadable, answered });
  }

  refresh = superseding(async (signal) => {
    const { photo } = work;
    this.sharpen.abort();
    this.#whole = null;
    $("refusal").textContent = $("command").textContent = "";
    if (this.#photo.of !== photo && !(await this.#open(photo, signal))) return;
    await this.#showResult(photo, false, signal);
    await photo.check(work.action, request(photo), signal).catch((error) => {
      if (!signal.aborted) $("refusal").textContent = `This cannot be downloaded at full size here, though the command can make it. ${error.message}`;
    });
    signal.throwIfAborted();
    this.#whole = false;
    this.lookCloser();
  });

  lookCloser() {
    if (this.#whole === false && this.isClose()) this.sharpen();
  }

  sharpen = superseding(async (signal) => {
    const { photo } = work;
    this.#whole = true;
    if (!$("refusal").textContent) await this.#showResult(photo, true, signal);
    if (!this.#photo.whole) await this.#showPhoto(photo, true, signal);
  });

  async #open(photo, signal) {
    this.#photo = { of: null };
    for (const id of ["photo", "before"]) setPicture($(id), null);
    showNothing("Working…");
    try {
      await this.#showPhoto(photo, false, signal);
    } catch (error) {
      signal.throwIfAborted();
      showNothing(error.message);
      this.unreadable(photo, error);
      return false;
    }
    this.opened(photo);
    return true;
  }

  async #showPhoto(photo, whole, signal) {
    const blob = await (await photo.call("map", asRead(!whole && PREVIEW), signal)).blob();
    signal.throwIfAborted();
    for (const id of ["photo", "before"]) setPicture($(id), blob);
    this.#photo = { of: photo, whole };
  }

  async #showResult(photo, whole, signal) {
    const { action } = work, all = valuesFor(photo);
    // Before and after must line up, so a cut-out then stays where it is in the photo.
    const values = forShow(action, $("wiping").checked ? traits(action).unmoved(all) : all, photo, whole);
    try {
      const response = await photo.call(action, request(photo, action, values), signal);
      photo.confidence = Number(response.headers.get("Popout-Confidence"));
      await showResult(response, photo, signal);
      this.answered(response);
    } catch (refusal) {
      // A preview's lengths are scaled down, so the message for the user's own is the clearer one.
      const error = await photo.check(action, request(photo), signal).then(() => refusal, (own) => (own.status === 422 ? own : refusal));
      signal.throwIfAborted();
      showNothing(error.message);
      this.answered(null, error);
      throw error;
    }
  }
}
