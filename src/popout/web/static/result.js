// Showing a result: one picture, a choice of several, or JSON with its boxes on the photo.

import { parts } from "./client.js";
import { $, percent, setPicture } from "./dom.js";
import { boxPath, outlined } from "./marks.js";

let pictures = [];

const shapeAs = (width, height) => $("shown").style.setProperty("--shape", width / height);
const showPart = () => setPicture($("after"), pictures[$("part").selectedIndex]?.[1]);
const boxesIn = (data) => Object.values(data).flat().flatMap((entry) => (entry?.box ? [entry.box] : []));

$("after").addEventListener("load", () => shapeAs($("after").naturalWidth, $("after").naturalHeight));
$("part").onchange = showPart;
$("wipe").oninput = wipe;
$("shown").parentElement.addEventListener("scroll", wipe);
new ResizeObserver(wipe).observe($("shown"));
$("behind").onchange = () => $("shown").style.setProperty("--behind", $("behind").value);

// The line between before and after keeps its place in the frame, however that is zoomed and scrolled.
function wipe() {
  const picture = $("shown"), frame = picture.parentElement;
  const at = frame.scrollLeft + Math.min(frame.clientWidth, picture.offsetWidth) * $("wipe").value / 100;
  picture.style.setProperty("--wipe", `${Math.min(at, picture.offsetWidth - 2)}px`);
}

function show(found, data, message) {
  const chosen = Math.min(Math.max($("part").selectedIndex, 0), found.length - 1);
  pictures = found;
  $("part").replaceChildren(...found.map(([name]) => new Option(name.replace(/\.\w+$/, ""))));
  $("part").selectedIndex = chosen;
  $("part").parentElement.hidden = found.length < 2;
  showPart();
  $("json").textContent = data ? JSON.stringify(data) : "";
  $("boxes-found").replaceChildren(...boxesIn(data ?? {}).map((box) => outlined(boxPath(box), "select")));
  $("result").dataset.shows = data ? "data" : found.length ? "picture" : "nothing";
  $("no-result").textContent = message ?? "";
}

export async function showResult(response, photo, signal) {
  const found = await parts(response);
  // An animation has a line for each frame.
  const data = found[0]?.[0] === "json" ? JSON.parse((await found[0][1].text()).split("\n")[0]) : null;
  signal.throwIfAborted();
  show(data ? [] : found, data);
  if (data) {
    shapeAs(...photo.size);
    $("boxes-found").setAttribute("viewBox", `0 0 ${photo.size.join(" ")}`);
  }
  const kept = response.headers.get("Popout-Kept");
  $("confidence").textContent = [
    photo.confidence ? `Confidence ${percent(photo.confidence)}` : "Nothing stands out. Click what you want.",
    response.headers.get("Popout-Fallback") && "by the fallback",
    kept && `${percent(kept)} of the subject kept`,
  ].filter(Boolean).join(" · ");
}

export function showNothing(message) {
  show([], null, message);
  $("confidence").textContent = "";
}
