// Wires the parts together, and takes in photos.

import { Photo } from "./client.js";
import { compare } from "./compare.js";
import { $ } from "./dom.js";
import "./download.js";
import { Hints } from "./hints.js";
import { Preview } from "./preview.js";
import { remember, restore } from "./session.js";
import { Settings } from "./settings.js";
import { complain, dismiss } from "./status.js";
import { Strip } from "./strip.js";
import { work } from "./work.js";
import { Zoom } from "./zoom.js";

const hints = new Hints(changed);
const settings = new Settings(changed);
const zoom = new Zoom([...document.querySelectorAll(".frame")], () => preview.lookCloser());
const strip = new Strip({ chosen: (photo) => (dismiss(), open(photo)), unreadable });
const preview = new Preview({
  isClose: () => zoom.close,
  unreadable,
  opened(photo) {
    $("name").textContent = `${photo.file.name} · ${photo.size.join(" × ")}`;
    hints.show();
    compare();
  },
  answered(response, error) {
    settings.blame(error?.message);
    if (response?.headers.get("Popout-Stages")) settings.offerStages(response.headers.get("Popout-Stages").split(","));
    strip.show();
  },
});

// Where the work cannot be kept, leaving the page would lose it.
const keep = () => remember().catch(() => ($("api").target = "_blank"));

function changed() {
  dismiss();
  preview.refresh();
  hints.show();
  keep();
}

function open(photo) {
  work.photo = photo ?? null;
  $("welcome").hidden = Boolean(photo);
  $("editor").hidden = $("forget").hidden = !photo;
  $("name").textContent = photo?.file.name ?? "";
  strip.show();
  keep();
  if (!photo) return preview.refresh.abort();
  settings.show();
  hints.show();
  preview.refresh();
  zoom.set(1);
}

function remove(photo) {
  const index = work.photos.indexOf(photo);
  work.photos.splice(index, 1);
  if (photo === work.photo) return open(work.photos[index] ?? work.photos.at(-1));
  strip.show();
  keep();
}

// A photo that the service refuses is dropped. One that met a passing fault stays.
function unreadable(photo, { message, status }) {
  if (!work.photos.includes(photo)) return;
  complain(message.startsWith(photo.file.name) ? message : `${photo.file.name}: ${message}`);
  if (status === 413 || status === 422) remove(photo);
}

function add(files) {
  const photos = Array.from(files, (file) => new Photo(file));
  if (!photos.length) return;
  dismiss();
  work.photos.push(...photos);
  open(photos[0]);
  strip.fetchThumbnails();
}

await restore().catch(() => {});
open(work.photo);
strip.fetchThumbnails();

$("wiping").onchange = changed;
$("dismiss").onclick = dismiss;
$("forget").onclick = () => (dismiss(), remove(work.photo));
$("pick").onclick = $("welcome").onclick = () => $("file").click();
$("file").onchange = () => {
  add($("file").files);
  $("file").value = "";
};
document.onpaste = (event) => add(event.clipboardData.files);
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (event.target.type === "file") return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") add(event.dataTransfer.files);
  });
}
$("pick").disabled = false;
if ($("file").files.length) $("file").onchange();
