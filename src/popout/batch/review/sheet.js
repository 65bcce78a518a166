
// Shows the rows a page at a time. A row's pictures are parsed only when it is shown.

const PAGE = 60;
const $ = (id) => document.getElementById(id);
const parsed = (element) => JSON.parse(element.textContent);
const job = parsed(document.querySelector(".job"));
const rows = Array.from(document.querySelectorAll(".row"), (element) => ({ ...parsed(element), element }));
const ticked = new Set();
const filters = {
  all: () => true,
  failed: (row) => row.error !== null,
  doubtful: (row) => row.error === null && row.confidence < job.doubt,
  ticked: (row) => ticked.has(row),
};
const common = rows.reduce((folder, { name }) => {
  while (!name.startsWith(folder)) folder = folder.replace(/[^/]*.$/, "");
  return folder;
}, rows[0]?.name.replace(/[^/]*$/, "") ?? "");
let matching = [];

function facts(row) {
  if (row.error !== null) return `Failed: ${row.error}`;
  const percent = (share) => `${(100 * share).toFixed(1)}%`;
  return [
    `Confidence ${percent(row.confidence)}`,
    row.kept !== null && `${percent(row.kept)} of the subject kept`,
    row.fallback && "by the fallback method",
    ...row.notes,
  ].filter(Boolean).join(" · ");
}

function picture(row, data, index) {
  const link = document.createElement("a");
  if (row.links[index]) Object.assign(link, { href: row.links[index], target: "_blank", title: "Open at full size" });
  const image = { src: `data:image/webp;base64,${data}`, alt: index ? "After" : "Before" };
  link.append(data ? Object.assign(new Image(), image) : "No preview");
  return link;
}

function card(row) {
  const article = $("card").content.firstElementChild.cloneNode(true);
  article.className = ["failed", "doubtful"].find((name) => filters[name](row)) ?? "";
  article.querySelector(".name").textContent = row.name.slice(common.length);
  article.querySelector(".facts").textContent = facts(row);
  const pictures = parsed(row.element.nextElementSibling);
  article.querySelector(".pictures").append(...pictures.map((data, index) => picture(row, data, index)));
  const box = Object.assign(article.querySelector("input"), { checked: ticked.has(row), disabled: !row.line });
  if (!row.line) box.parentElement.title = "A list cannot name this input";
  box.onchange = () => {
    ticked[box.checked ? "add" : "delete"](row);
    countTicks();
  };
  return article;
}

function countTicks() {
  $("save").disabled = !ticked.size;
  $("save").textContent = `Save the list (${ticked.size})`;
}

function showPage(page = $("page").selectedIndex) {
  $("page").selectedIndex = page;
  $("cards").replaceChildren(...matching.slice(page * PAGE, (page + 1) * PAGE).map(card));
  if (!matching.length) $("cards").append("No photo matches.");
  $("previous").disabled = page === 0;
  $("next").disabled = page === $("page").length - 1;
  countTicks();
}

function turnTo(page) {
  showPage(page);
  scrollTo(0, 0);
  $("cards").querySelector("input")?.focus({ preventScroll: true });
}

function filter() {
  const text = $("find").value.toLowerCase();
  matching = rows.filter((row) => filters[$("show").value](row) && row.name.slice(common.length).toLowerCase().includes(text));
  const pages = Math.max(1, Math.ceil(matching.length / PAGE));
  $("page").replaceChildren(...Array.from({ length: pages }, (_, page) => new Option(`${page + 1} of ${pages}`)));
  showPage(0);
}

$("show").onchange = $("find").oninput = filter;
$("page").onchange = () => turnTo($("page").selectedIndex);
$("previous").onclick = () => turnTo($("page").selectedIndex - 1);
$("next").onclick = () => turnTo($("page").selectedIndex + 1);
$("background").onchange = () => document.body.style.setProperty("--behind", $("background").value);
$("tick-all").onclick = () => {
  for (const row of matching) if (row.line) ticked.add(row);
  showPage();
};
$("untick-all").onclick = () => {
  ticked.clear();
  showPage();
};
$("save").onclick = () => {
  const lines = rows.filter(filters.ticked).map((row) => `${row.line}\n`).join("");
  const list = new Blob([Uint8Array.from(lines, (byte) => byte.charCodeAt(0))], { type: "text/plain" });
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(list), download: "ticked.txt" }).click();
};

const count = (name) => rows.filter(filters[name]).length.toLocaleString("en");
$("summary").textContent = `${job.action} of ${common}: ${count("all")} in all, ${count("failed")} failed, ${count("doubtful")} doubtful`;
filter();
