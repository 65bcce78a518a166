// Calls to the service for one photo. The photo is sent again only if the service forgot it.

export class Photo {
  constructor(file) {
    this.file = file;
    this.key = null;
  }

  // `options` is a list of [name, value]. Resolves to the response, or throws its cause.
  async call(action, options) {
    let response = this.key && await this.#post(action, [...options, ["photo", this.key]]);
    if (!response || response.status === 410) {
      response = await this.#post(action, [...options, ["remember", true]], this.file);
      this.key = response.headers.get("Popout-Photo");
    }
    if (!response.ok) {
      const reply = await response.json().catch(() => ({}));
      throw new Error(reply.detail ?? `The service answered ${response.status}.`);
    }
    return response;
  }

  // Options travel in the form, because a long scribble would not fit in a URL.
  #post(action, options, file) {
    const body = new FormData();
    for (const [name, value] of options) body.append(name, value);
    if (file) body.append("image", file);
    return fetch(`v1/${action}`, { method: "POST", body }).catch(() => {
      throw new Error("The service cannot be reached, or it refused the upload as too large.");
    });
  }

  // Resolves to the result's file name without doing the work, or throws why it would be refused.
  async check(action, options) {
    const response = await this.call(action, [...options, ["check", true]]);
    return (await response.json()).name;
  }

  // The shell command that gives the same result.
  command(action, options, output) {
    const path = (name) => (name.startsWith("-") ? `./${name}` : name);
    const flags = options.flatMap(([name, value]) => (value === true ? [`--${name}`] : [`--${name}`, value]));
    const words = [action, path(this.file.name), "-o", path(output), ...flags];
    const quoted = (word) => (/^[\w.,:/-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
    return ["popout", ...words.map(String).map(quoted)].join(" ");
  }
}
