// Wires the controls to the results.

import { Photo } from "./client.js";
import { HintCanvas } from "./hints.js";
import { PREVIEW, Result } from "./result.js";

const $ = (id) => document.getElementById(id);
const state = { photo: null, size: null, stages: [] };
const compared = new Map();

const canvas = new HintCanvas($("canvas"), {
  kind: () => document.querySelector("[name=wanted]:checked").value,
  boxes: () => $("boxes").checked,
  changed: refresh,
});

const given = (options) => Object.entries(options).filter(([, value]) => value);
const steered = (options) => [...given({ method: $("method").value, ...options }), ...canvas.options()];
const result = (id, action, options, more) =>
  new Result($(id), { action, label: `the ${$(id).querySelector("h2").textContent.toLowerCase()}`, state, options, ...more });

const cutout = result("cutout", "cutout", () => steered({ background: $("background").value, trim: $("trim").checked }), {
  preview: PREVIEW,
  shown(response) {
    const confidence = Number(response.headers.get("Popout-Confidence"));
    $("confidence").textContent = confidence
      ? `Confidence ${Math.round(100 * confidence)}%`
      : "Nothing stands out. Click what you want.";
    state.stages = response.headers.get("Popout-Stages").split(",");
    $("step").max = state.stages.length - 1;
  },
});
const map = result("map", "map", () => steered({ style: $("style").value }));
const crop = result("crop", "crop", () => steered({ aspect: $("aspect").value, zoom: $("zoom").checked }));
const carve = result("carve", "carve", ([width, height]) =>
  steered({ size: `${Math.max(1, Math.round(width * $("width").value / 100))}x${height}` }));
const stages = result("stages", "map", () => steered({ stage: state.stages[$("step").value] }), {
  shown: () => ($("stage").textContent = state.stages[$("step").value]),
});

// The cut-out goes first, so that it follows a click as quickly as it can.
async function refresh() {
  if (!state.photo) return;
  $("undo").disabled = $("clear").disabled = !canvas.hints.length;
  await cutout.refresh();
  await Promise.all([map, crop, carve, stages].map((other) => other.refresh()));
}

let latest = null;

async function open(file) {
  if (!file) return;
  const photo = (latest = new Photo(file));
  document.querySelector("main").setAttribute("aria-busy", true);
  try {
    const response = await photo.call("map", given({ method: $("method").value, style: "photo", preview: PREVIEW, format: "jpg" }));
    const bitmap = await createImageBitmap(await response.blob());
    if (photo !== latest) return;
    Object.assign(state, { photo, size: response.headers.get("Popout-Size").split("x").map(Number) });
    $("name").textContent = `${file.name} · ${state.size.join(" × ")}`;
    $("problem").textContent = "";
    $("welcome").hidden = true;
    $("results").hidden = false;
    canvas.show(bitmap, state.size);
    Object.assign($("step"), { max: 1, value: 1 });
    await refresh();
    for (const other of compared.values()) await other.refresh();
  } catch (error) {
    $("problem").textContent = error.message;
  }
  document.querySelector("main").setAttribute("aria-busy", false);
}

function compare(method, on) {
  compared.get(method)?.element.remove();
  compared.delete(method);
  if (!on) return;
  const element = $("comparison").appendChild(document.createElement("div"));
  element.appendChild(document.createElement("h3")).textContent = method;
  const options = () => [["method", method]];
  compared.set(method, new Result(element, { action: "map", label: `the map by ${method}`, state, options }));
  if (state.photo) compared.get(method).refresh();
}

const controls = [[cutout, "background", "trim"], [map, "style"], [crop, "aspect", "zoom"], [carve, "width"], [stages, "step"]];
for (const [shown, ...ids] of controls) for (const id of ids) $(id).onchange = () => shown.refresh();
$("width").oninput = () => ($("percent").textContent = `${$("width").value}%`);
$("method").onchange = refresh;
$("undo").onclick = () => canvas.set(canvas.hints.slice(0, -1));
$("clear").onclick = () => canvas.set([]);
$("pick").onclick = $("welcome").onclick = () => $("file").click();
$("file").onchange = () => {
  open($("file").files[0]);
  $("file").value = "";
};
document.onpaste = (event) => open(event.clipboardData.files[0]);
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") open(event.dataTransfer.files[0]);
  });
}

for (const method of await (await fetch("v1/methods")).json()) {
  $("method").add(new Option(method));
  const box = Object.assign(document.createElement("input"), { type: "checkbox" });
  box.checked = ["guided", "ranking", "mil", "rc"].includes(method);
  box.onchange = () => compare(method, box.checked);
  $("compared").appendChild(document.createElement("label")).append(box, method);
  box.onchange();
}
