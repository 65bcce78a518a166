// One photo, and calls to the service for it. It is sent again only if the service forgot it.

import { unzip } from "./zip.js";

export class Photo {
  #key = null;
  size = null;
  confidence = null;

  // `marks` are drawn on it, and `values` are the options that fit only this photo.
  constructor(file, { id = Math.random().toString(36).slice(2), marks = [], values = {} } = {}) {
    Object.assign(this, { file, id, marks, values });
  }

  // `options` is a list of [name, value]. Resolves to the response, or throws its cause.
  // A call that is `once` leaves the service's memory to the photo that is being worked on.
  async call(action, options, signal, { once = false } = {}) {
    let response = this.#key && await post(action, [...options, ["photo", this.#key]], signal);
    if (!response || response.status === 410) {
      response = await post(action, [...options, ["remember", !once], ["image", this.file]], signal);
      this.#key = response.headers.get("Popout-Photo");
    }
    if (!response.ok) {
      const reply = await response.json().catch(() => ({}));
      throw Object.assign(new Error(reply.detail ?? `The service answered ${response.status}.`), { status: response.status });
    }
    this.size = response.headers.get("Popout-Size").split("x").map(Number);
    return response;
  }

  // Makes sure that `size` is known.
  async measure(signal) {
    if (!this.size) await this.check("mask", [], signal);
  }

  // Resolves to the result's file name without doing the work, or throws why it would be refused.
  async check(action, options, signal) {
    return (await (await this.call(action, [...options, ["check", true]], signal)).json()).name;
  }
}

// Options travel in the form, because a long scribble would not fit in a URL.
function post(action, fields, signal) {
  const body = new FormData();
  for (const [name, value] of fields) body.append(name, value);
  return fetch(`v1/${action}`, { method: "POST", body, signal }).catch(() => {
    throw new Error("The service cannot be reached, or it refused the upload as too large.");
  });
}

export const fileName = (response) => decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);

// A response's results as [name, blob]. A lone one has its extension for a name.
export async function parts(response) {
  const blob = await response.blob();
  return blob.type === "application/zip" ? unzip(blob) : [[fileName(response).split(".").pop(), blob]];
}
