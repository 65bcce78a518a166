// What the page knows of each action beyond the service's description: which controls come first,
// and how to ask for a preview. An action or option that is not named here still gets a control.

export const PREVIEW = 800;
const SHOWN_FORMATS = ["png", "jpg", "jpeg", "webp", "avif", "gif"];
const SIZES = ["600x600", "1000x1000", "2000x2000", "1200x1500", "1200x630"];
const LAYOUT = ["trim", "size", "margin", "align", "baseline"];

export const PRESETS = {
  aspect: ["1:1", "4:5", "9:16", "3:2", "16:9", "3:1"],
  background: ["white", "#f4f4f4", "black", "blur"],
  baseline: ["0", "10%", "20%"],
  margin: ["2%", "5%", "10%", "15%"],
  size: SIZES,
};

const scaled = (text, factor) => text?.replace(/[\d.]+(?![\d.]*%)/g, (number) => Math.max(+(number > 0), Math.round(number * factor)));
const sides = (size) => size.split(/\D/).map(Number);
const within = (size) => Math.min(1, PREVIEW / Math.max(...size));

// `complete(values, photo)` gives the service's options, and `reduce` those for a reduced photo.
// It gives null if only the real thing will do.
const ACTIONS = {
  cutout: {
    title: "Cut-out",
    first: ["background", "shadow", "size", "margin", "align", "format"],
    unmoved: (values) => Object.fromEntries(Object.entries(values).filter(([name]) => !LAYOUT.includes(name))),
    reduce(values, photo) {
      const factor = within(values.size ? sides(values.size) : photo.size);
      return { ...values, ...Object.fromEntries(["size", "margin", "baseline"].map((name) => [name, scaled(values[name], factor)])) };
    },
  },
  crop: {
    first: ["aspect", "size", "avatar", "zoom", "format"],
    placeholders: { aspect: "1:1, or the size's", method: "quick, or guided if need be" },
    complete: (values) => (values.size || values.aspect ? values : { ...values, aspect: "1:1" }),
    reduce: (values) => (values.size ? null : values),
  },
  carve: {
    first: ["width", "size", "format"],
    own: [{ name: "width", help: "of the photo's, unless a size is given", form: "50%|60%|75%|90%|100%|125%|150%" }],
    placeholders: { width: "75%; to remove, 100%" },
    complete({ width, ...values }, photo) {
      const percent = parseInt(width ?? (photo.marks.some(({ kind }) => kind === "remove") ? 100 : 75));
      return { size: `${Math.max(1, Math.round(photo.size[0] * percent / 100))}x${photo.size[1]}`, ...values };
    },
    reduce(values, photo) {
      const resized = values.scale !== false && sides(values.size).every((side, axis) => side && side !== photo.size[axis]);
      return { ...values, size: scaled(values.size, within(resized ? sides(values.size) : photo.size)) };
    },
  },
  mask: { first: ["soft", "format"] },
  map: { first: ["style", "stage", "format"], initial: { style: "heat" } },
  subjects: { data: true },
};

export const ORDER = Object.keys(ACTIONS);
const same = (values) => values;
export const traits = (action) =>
  ({ first: [], own: [], placeholders: {}, initial: {}, complete: same, reduce: same, unmoved: same, ...ACTIONS[action] });

export const givesData = (action, values) => Boolean(traits(action).data || values.box_only);

// The values to ask for in order to look at a result, which is reduced unless it is wanted `whole`.
export function forShow(action, values, photo, whole) {
  if (givesData(action, values)) return values;
  const reduced = whole ? null : traits(action).reduce(values, photo);
  const format = SHOWN_FORMATS.includes(values.format) ? values.format : "png";
  return reduced ? { ...reduced, format, preview: PREVIEW } : { ...values, format };
}
