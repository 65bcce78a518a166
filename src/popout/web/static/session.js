// Keeps a tab's work in the browser, so that it survives a reload or a visit to another page.

import { Photo } from "./client.js";
import { work } from "./work.js";

const KEPT_FOR = 12 * 3600_000; // Then the next visit deletes it, since nothing tells of a closed tab.
const stored = new Set();
let database, tab;

const done = (request) => new Promise((resolve, reject) => {
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});

function stores() {
  const transaction = database.transaction(["tabs", "files"], "readwrite");
  return [transaction.objectStore("tabs"), transaction.objectStore("files"), transaction];
}

export async function restore() {
  const opening = indexedDB.open("popout", 1);
  opening.onupgradeneeded = () => ["tabs", "files"].forEach((name) => opening.result.createObjectStore(name));
  tab = sessionStorage.popoutTab ??= Math.random().toString(36).slice(2);
  database = await done(opening);
  const [tabs, files] = stores();
  for (const old of await done(tabs.getAll())) {
    if (old.tab === tab || Date.now() - old.time < KEPT_FOR) continue;
    tabs.delete(old.tab);
    files.delete(IDBKeyRange.bound([old.tab], [old.tab, []]));
  }
  const saved = await done(tabs.get(tab));
  if (!saved) return;
  for (const entry of saved.photos) {
    const file = await done(files.get([tab, entry.id]));
    if (file) work.photos.push(new Photo(file, entry));
    stored.add(entry.id);
  }
  work.photo = work.photos.find(({ id }) => id === saved.photo) ?? work.photos[0] ?? null;
  work.action = saved.action;
  Object.assign(work.values, saved.values);
}

// Each photo's file is written once. Rejects if the browser has no room, or allows no storage.
export async function remember() {
  const [tabs, files, transaction] = stores(), { photos, action, values } = work;
  for (const id of stored) if (!photos.some((photo) => photo.id === id) && stored.delete(id)) files.delete([tab, id]);
  for (const { id, file } of photos) if (!stored.has(id) && stored.add(id)) files.put(file, [tab, id]);
  const entries = photos.map(({ id, marks, values }) => ({ id, marks, values }));
  tabs.put({ tab, time: Date.now(), photos: entries, photo: work.photo?.id, action, values }, tab);
  transaction.commit();
  await new Promise((resolve, reject) => Object.assign(transaction, { oncomplete: resolve, onabort: reject }));
}
