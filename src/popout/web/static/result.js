// One result on the page: its preview, its errors, and its download and copy buttons.

export const PREVIEW = 800;

export class Result {
  #turn = 0;

  // `options(size)` gives the action's options for a photo of that size.
  constructor(element, { action, label, options, state, preview = 480, shown = () => {} }) {
    Object.assign(this, { element, action, options, state, preview, shown });
    element.append(document.getElementById("result").content.cloneNode(true));
    this.image = element.querySelector("img");
    this.image.alt = label;
    this.error = element.querySelector(".error");
    const download = element.querySelector(".download");
    const copy = element.querySelector(".copy");
    download.setAttribute("aria-label", `Download ${label}`);
    copy.setAttribute("aria-label", `Copy command for ${label}`);
    download.onclick = () => this.#download(download);
    copy.onclick = () => this.#copy(copy);
  }

  async refresh() {
    const turn = ++this.#turn;
    const { photo, size } = this.state;
    const scale = Math.min(1, this.preview / Math.max(...size));
    const options = this.options(size.map((side) => Math.max(1, Math.round(side * scale))));
    this.element.setAttribute("aria-busy", true);
    try {
      const response = await photo.call(this.action, [...options, ["preview", this.preview]]);
      const picture = await response.blob();
      if (turn !== this.#turn) return;
      URL.revokeObjectURL(this.image.src);
      this.image.src = URL.createObjectURL(picture);
      this.element.querySelector(".command").hidden = true;
      this.shown(response);
      const refusal = await photo.check(this.action, this.options(size)).then(
        () => "",
        (error) => `This cannot be downloaded at full size. ${error.message}`,
      );
      if (turn !== this.#turn) return;
      this.error.textContent = refusal;
    } catch (error) {
      if (turn !== this.#turn) return;
      this.image.removeAttribute("src");
      this.error.textContent = error.message;
    }
    this.element.setAttribute("aria-busy", false);
  }

  async #download(button) {
    const { photo, size } = this.state;
    button.textContent = "Working…";
    try {
      const response = await photo.call(this.action, this.options(size));
      const link = document.createElement("a");
      link.href = URL.createObjectURL(await response.blob());
      link.download = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
      this.error.textContent = "";
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    } catch (error) {
      this.error.textContent = error.message;
    }
    button.textContent = "Download";
  }

  // The command is shown too, since browsers offer no clipboard to a page on plain HTTP.
  async #copy(button) {
    const { photo, size } = this.state;
    const shown = this.element.querySelector(".command");
    const options = this.options(size);
    // The command has none of the service's limits, so it is given for a refused result too.
    const output = await photo.check(this.action, options).catch(() => `${this.action}.png`);
    shown.textContent = photo.command(this.action, options, output);
    shown.hidden = false;
    await navigator.clipboard?.writeText(shown.textContent).then(() => {
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = "Copy command"), 1500);
    }, () => {});
  }
}
