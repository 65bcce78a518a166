// Taking results away: one at full size, all as a ZIP file, or the command that makes one.

import { fileName, parts } from "./client.js";
import { command } from "./command.js";
import { $, make } from "./dom.js";
import { complain, dismiss, superseding } from "./status.js";
import { request, valuesFor, work } from "./work.js";
import { zip } from "./zip.js";

const stem = (name) => name.replace(/(?<=.)\.[^.]*$/, "").replace(/[\\/:]/g, "_");

function save(blob, name) {
  const link = make("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// One download runs at a time, with a note and a button that cancels it.
const downloading = superseding(async (signal, fetching) => {
  dismiss();
  $("progress").hidden = false;
  signal.onabort = () => ($("progress").hidden = true);
  await fetching(signal, (text) => ($("progress-text").textContent = text)).finally(() => signal.aborted || signal.onabort());
});

async function one(signal, report) {
  report("Making the full-size result…");
  const { photo, action } = work;
  await photo.measure(signal);
  const response = await photo.call(action, request(photo, action), signal);
  save(await response.blob(), fileName(response));
}

async function all(signal, report) {
  // Taken now, so that changes made meanwhile do not reach half of the photos.
  const { action } = work, shared = structuredClone(work.values), photos = [...work.photos];
  const files = new Map(), failures = [];
  let details = "";
  for (const [index, photo] of photos.entries()) {
    report(`Photo ${index + 1} of ${photos.length}…`);
    const { name } = photo.file;
    try {
      await photo.measure(signal);
      const response = await photo.call(action, request(photo, action, valuesFor(photo, action, shared)), signal, { once: true });
      details ||= stem(fileName(response)).slice(stem(name).length);
      for (const [ending, blob] of await parts(response)) {
        let entry = `${stem(name)}.${ending}`;
        for (let copy = 2; files.has(entry.toLowerCase()); copy++) entry = `${stem(name)}-${copy}.${ending}`;
        files.set(entry.toLowerCase(), [entry, blob]);
      }
    } catch (error) {
      signal.throwIfAborted();
      failures.push(error.message.startsWith(`${name}: `) ? error.message : `${name}: ${error.message}`);
    }
  }
  if (failures.length) complain(`Left out, ${failures.length} of ${photos.length}:\n${failures.join("\n")}`);
  if (!files.size) return;
  const list = failures.length ? [["failed.txt", new Blob([`${failures.join("\n")}\n`])]] : [];
  save(await zip([...files.values(), ...list]), `photos${details}.zip`);
}

// The command is shown too, since browsers offer no clipboard to a page on plain HTTP.
async function copyCommand() {
  await work.photo.measure();
  const { photo, action } = work, options = request(photo), ending = `.${valuesFor(photo).format ?? "png"}`;
  // The command has none of the service's limits, so it is given for a refused result too.
  const output = await photo.check(action, options).catch(() => `${stem(photo.file.name)}-${action}${ending}`);
  $("command").textContent = command(action, photo.file.name, output.replace(/\.zip$/, ending), options);
  await navigator.clipboard?.writeText($("command").textContent).then(() => {
    $("copy").textContent = "Copied";
    setTimeout(() => ($("copy").textContent = "Copy command"), 1500);
  }, () => {});
}

$("download").onclick = () => downloading(one);
$("download-all").onclick = () => downloading(all);
$("cancel").onclick = downloading.abort;
$("copy").onclick = superseding(copyCommand);
