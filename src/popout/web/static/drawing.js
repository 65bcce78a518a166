// Drawing marks on the photo by mouse, finger or keyboard.

import { asShape, outlined } from "./marks.js";

const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const LEAST_DRAG = 8; // Pixels of the screen.

export class Drawing {
  #size = [1, 1];
  #cursor = [0, 0];
  #marks = [];
  #mark = null; // The one that is being drawn.
  #tapping = false;

  // `tool(event)` gives the { kind, box } to draw, and `fingerDraws()` whether a finger's drag does.
  constructor(surface, { tool, fingerDraws, drawn }) {
    Object.assign(this, { surface, tool, drawn, layer: surface.querySelector("svg") });
    surface.onpointerdown = (event) => {
      surface.classList.remove("keyed");
      // A tap is left to the click event, which browsers withhold from a scroll or a pinch.
      this.#tapping = event.pointerType === "touch" && !fingerDraws();
      if (!event.isPrimary || event.button || this.#tapping) return this.#drop();
      surface.setPointerCapture(event.pointerId);
      this.#begin(event, this.#point(event));
    };
    surface.onpointermove = (event) => surface.hasPointerCapture(event.pointerId) && this.#extend(this.#point(event));
    surface.onpointerup = () => this.#finish();
    surface.onpointercancel = surface.onblur = () => this.#drop();
    surface.onclick = (event) => {
      if (!this.#tapping) return;
      this.#begin(event, this.#point(event));
      this.#finish();
    };
    surface.onkeydown = (event) => this.#key(event);
  }

  show(size, marks) {
    if (size.join() !== this.#size.join()) this.#cursor = size.map((side) => side >> 1);
    [this.#size, this.#marks] = [size, marks];
    this.layer.setAttribute("viewBox", `0 0 ${size.join(" ")}`);
    this.#drop();
  }

  #begin(event, point) {
    this.#mark = { ...this.tool(event), points: [point] };
    this.#paint();
  }

  #extend(point, least = LEAST_DRAG * this.#size[0] / this.surface.clientWidth) {
    if (!this.#mark) return;
    const { box, points } = this.#mark, last = points.at(box ? 0 : -1);
    if (Math.hypot(point[0] - last[0], point[1] - last[1]) < least) return;
    points.splice(box ? 1 : points.length, 1, point);
    this.#paint();
  }

  #finish() {
    const mark = this.#mark;
    this.#mark = null;
    if (mark) this.drawn(mark);
  }

  #drop() {
    this.#mark = null;
    this.#paint();
  }

  #key(event) {
    if (event.key in MOVES && !event.altKey) {
      this.surface.classList.add("keyed");
      const step = Math.max(1, Math.round(16 * this.#size[0] / this.surface.clientWidth));
      this.#cursor = this.#inside(this.#cursor.map((at, axis) => at + MOVES[event.key][axis] * step));
      this.#extend(this.#cursor, 0);
      this.#paint();
      this.layer.lastChild.scrollIntoView({ block: "nearest", inline: "nearest" });
    } else if (event.key === "Enter" || event.key === " ") {
      const first = !this.#mark;
      if (first) this.#begin(event, this.#cursor);
      if (!(first && this.#mark.box)) this.#finish();
    } else if (event.key === "Escape") this.#drop();
    else return;
    event.preventDefault();
  }

  #point({ clientX, clientY }) {
    const { left, top, width, height } = this.surface.getBoundingClientRect();
    return this.#inside([(clientX - left) / width * this.#size[0], (clientY - top) / height * this.#size[1]]);
  }

  #inside(point) {
    return point.map((at, axis) => Math.min(Math.max(Math.floor(at), 0), this.#size[axis] - 1));
  }

  #paint() {
    const marks = [...this.#marks, this.#mark].filter(Boolean);
    this.layer.replaceChildren(...marks.map(asShape), outlined(`M${this.#cursor}h0`, "cursor point"));
  }
}
