// The tools over the photo: which kind of mark to draw, and taking marks back.

import { $, make, titled } from "./dom.js";
import { Drawing } from "./drawing.js";
import { tools, work } from "./work.js";

const OPPOSITES = { include: "exclude", exclude: "include", select: "exclude", keep: "remove", remove: "keep" };

export class Hints {
  #kind = "include";
  #toolsFor = null;

  constructor(changed) {
    const replace = (marks) => {
      work.photo.marks = marks;
      changed();
    };
    this.drawing = new Drawing($("surface"), {
      tool: ({ shiftKey }) => ({ kind: (shiftKey && OPPOSITES[this.#kind]) || this.#kind, box: $("boxes").checked }),
      fingerDraws: () => $("finger").checked,
      drawn: (mark) => work.photo.size && replace([...work.photo.marks, mark]),
    });
    const without = (gone) => gone.length && replace(work.photo.marks.filter((mark) => !gone.includes(mark)));
    $("undo").onclick = () => without(this.#marks().slice(-1));
    $("clear").onclick = () => without(this.#marks());
    document.addEventListener("keydown", (event) => {
      const typing = event.target.matches("input:not([type])");
      if (event.key === "z" && (event.ctrlKey || event.metaKey) && work.photo && !typing) $("undo").click();
    });
  }

  show() {
    if (this.#toolsFor !== work.action) this.#offerTools();
    // Not `disabled`, which would drop the keyboard's focus at the last undo.
    $("undo").ariaDisabled = $("clear").ariaDisabled = !this.#marks().length;
    const size = work.photo.size ?? [3, 2];
    $("surface").style.setProperty("--shape", size[0] / size[1]);
    this.drawing.show(size, work.photo.size ? this.#marks() : []);
  }

  #marks() {
    return work.photo.marks.filter(({ kind }) => tools(work.action).some(({ name }) => name === kind));
  }

  #offerTools() {
    const offered = tools((this.#toolsFor = work.action));
    if (!offered.some(({ name }) => name === this.#kind)) this.#kind = "include";
    $("tools").replaceChildren(...offered.map(({ name, help }) => {
      const radio = make("input", { type: "radio", name: "tool", value: name, checked: name === this.#kind });
      radio.onchange = () => (this.#kind = name);
      return make("label", { className: name, title: help }, radio, titled(name));
    }));
  }
}
