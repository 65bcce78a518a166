// A mark is { kind, box, points }, in the photo's pixels. Here it becomes text, or a shape to show.

import { shape } from "./dom.js";

function corners([[x0, y0], [x1, y1]]) {
  return [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1) + 1, Math.max(y0, y1) + 1];
}

// Four numbers mean a box, so a scribble of two points repeats its end.
export function asText({ box, points }) {
  if (points.length !== 2) return points.join();
  return (box ? corners(points) : [...points, points[1]]).join();
}

export const boxPath = ([left, top, right, bottom]) => `M${left} ${top}H${right}V${bottom}H${left}Z`;

// A coloured line on a white one, so that it shows on any photo.
export function outlined(path, classes) {
  const group = shape("g", { class: classes });
  group.append(shape("path", { d: path }), shape("path", { d: path }));
  return group;
}

export function asShape({ kind, box, points }) {
  if (points.length === 1) return outlined(`M${points[0]}h0`, `${kind} point`);
  return outlined(box ? boxPath(corners(points)) : `M${points.join("L")}`, kind);
}
