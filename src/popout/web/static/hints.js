// The photo, with hints drawn on it by pointer or keyboard. Points are in the photo's pixels.

const COLOURS = { include: "#16a34a", exclude: "#dc2626" };
const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class HintCanvas {
  hints = [];
  #drawing = null;

  constructor(canvas, { kind, boxes, changed }) {
    Object.assign(this, { canvas, kind, boxes, changed });
    canvas.onpointerdown = (event) => {
      if (event.button) return;
      canvas.setPointerCapture(event.pointerId);
      this.#drawing = this.#begin(event, this.#point(event));
      this.#draw();
    };
    canvas.onpointermove = (event) => this.#drawing && this.#extend(this.#point(event));
    canvas.onpointerup = () => this.#drawing && this.set([...this.hints, this.#drawing]);
    canvas.onpointercancel = () => this.set(this.hints);
    canvas.onfocus = canvas.onblur = () => this.#draw();
    canvas.onkeydown = (event) => this.#key(event);
  }

  show(bitmap, size) {
    Object.assign(this, { bitmap, size, hints: [], cursor: size.map((side) => side >> 1) });
    Object.assign(this.canvas, { width: bitmap.width, height: bitmap.height });
    this.#draw();
  }

  set(hints) {
    this.hints = hints;
    this.#drawing = null;
    this.#draw();
    this.changed();
  }

  // The hints as options. Four numbers mean a box, so a two-point scribble repeats its end.
  options() {
    return this.hints.map(({ kind, box, points }) => {
      if (points.length !== 2) return [kind, points.join()];
      if (!box) return [kind, [...points, points[1]].join()];
      const [[x0, y0], [x1, y1]] = points;
      return [kind, [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1) + 1, Math.max(y0, y1) + 1].join()];
    });
  }

  #begin(event, point) {
    const include = (this.kind() === "include") !== event.shiftKey;
    return { kind: include ? "include" : "exclude", box: this.boxes(), points: [point] };
  }

  #extend(point) {
    const { box, points } = this.#drawing;
    const last = points.at(box ? 0 : -1);
    if (Math.hypot(point[0] - last[0], point[1] - last[1]) < Math.max(...this.size) / 60) return;
    points.splice(box ? 1 : points.length, 1, point);
    this.#draw();
  }

  #key(event) {
    if (event.key in MOVES) {
      const step = Math.max(1, Math.max(...this.size) / 40);
      this.cursor = this.#inside(this.cursor.map((at, axis) => at + MOVES[event.key][axis] * step));
      this.#draw();
    } else if (event.key === "Enter" || event.key === " ") {
      this.set([...this.hints, this.#begin(event, this.cursor)]);
    } else return;
    event.preventDefault();
  }

  #point(event) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    return this.#inside([(event.clientX - left) / width * this.size[0], (event.clientY - top) / height * this.size[1]]);
  }

  #inside(point) {
    return point.map((at, axis) => Math.min(Math.max(Math.floor(at), 0), this.size[axis] - 1));
  }

  #draw() {
    const pen = this.canvas.getContext("2d");
    const scale = this.canvas.width / this.size[0];
    const unit = this.canvas.width / (this.canvas.clientWidth || this.canvas.width);
    pen.clearRect(0, 0, this.canvas.width, this.canvas.height);
    pen.drawImage(this.bitmap, 0, 0);
    pen.lineCap = pen.lineJoin = "round";
    const stroke = (colour, width) => {
      for (const [style, extra] of [["#fff", 3], [colour, 0]]) {
        Object.assign(pen, { strokeStyle: style, lineWidth: (width + extra) * unit });
        pen.stroke();
      }
    };
    for (const { kind, box, points } of [...this.hints, this.#drawing].filter(Boolean)) {
      const [[x, y], ...rest] = points.map((point) => point.map((at) => at * scale));
      pen.beginPath();
      if (box && rest.length) pen.rect(x, y, rest[0][0] - x, rest[0][1] - y);
      else for (const point of [[x, y], [x + 0.01, y], ...rest]) pen.lineTo(...point);
      stroke(COLOURS[kind], rest.length ? 3 : 11);
    }
    if (this.canvas.matches(":focus-visible")) {
      pen.beginPath();
      pen.arc(this.cursor[0] * scale, this.cursor[1] * scale, 10 * unit, 0, 2 * Math.PI);
      stroke("#2563eb", 2);
    }
  }
}
