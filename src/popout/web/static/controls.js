// The control for one option, made from the service's description of it.

import { make, titled } from "./dom.js";

const OTHER = "\0other", PICTURE = "\0picture";

// `set` gets the new value: text, true, false, a file, or undefined for the default.
export function control(option, value, set, { presets, choices, placeholder } = {}) {
  const { name, form, help } = option, title = titled(name);
  const element = make("div", { className: "control", title: help });
  element.dataset.option = name;
  const labelled = (input, text = title) => make("label", {}, make("span", {}, text), input);
  const blank = placeholder ?? option.default ?? "none";
  choices ??= /^[a-z\d%-]+(\|[a-z\d%-]+)+$/.test(form) ? form.split("|") : null;

  if (typeof option.default === "boolean") {
    const box = make("input", { type: "checkbox", name, checked: value ?? option.default });
    box.onchange = () => set(box.checked === option.default ? undefined : box.checked);
    element.append(make("label", { className: "tick" }, box, title));
  } else if (choices) {
    const list = menu(name, blank, [...new Set([...choices, value ?? blank])].filter((choice) => choice !== blank), value);
    list.onchange = () => set(list.value || undefined);
    element.append(labelled(list));
  } else if (presets) {
    const text = textField(option, value, set), file = filePicker(value, set);
    text.ariaLabel = `${title}, as text`;
    file.firstChild.ariaLabel = `${title}, as a picture`;
    const list = menu(name, blank, presets, value);
    list.add(new Option("other…", OTHER));
    if (option.picture) list.add(new Option("a picture…", PICTURE));
    if (value && !presets.includes(value)) list.value = value instanceof File ? PICTURE : OTHER;
    const reveal = () => ([text.hidden, file.hidden] = [list.value !== OTHER, list.value !== PICTURE]);
    list.onchange = () => {
      reveal();
      if (list.value === OTHER) text.onchange();
      else set(list.value === PICTURE ? file.firstChild.files[0] : list.value || undefined);
    };
    reveal();
    element.append(labelled(list), text, file);
  } else {
    if (!/^MAP$|MASK$/.test(form)) element.append(labelled(Object.assign(textField(option, value, set), { name })));
    if (option.picture) element.append(labelled(filePicker(value, set), `${title}, from a ${form.endsWith("MASK") ? "mask" : "map"}`));
  }
  element.append(make("small", {}, help));
  return element;
}

function menu(name, blank, choices, value) {
  const list = make("select", { name }, new Option(blank, ""), ...choices.map((choice) => new Option(choice)));
  list.value = choices.includes(value) ? value : "";
  return list;
}

function textField(option, value, set) {
  const form = option.form.replace(/\|(PICTURE|MAP)$/, "");
  const placeholder = option.default ?? (option.repeats ? `${form} ${form} …` : form);
  const input = make("input", { placeholder, value: typeof value === "string" ? value : "", autocapitalize: "off", spellcheck: false });
  input.onchange = () => set(input.value.trim().replace(/\s*([,:=%])\s*/g, "$1").replace(/(\d)\s*[x×]\s*(?=\d)/gi, "$1x") || undefined);
  return input;
}

function filePicker(value, set) {
  const input = make("input", { type: "file", accept: "image/*" });
  const clear = make("button", { type: "button" });
  const show = (file) => Object.assign(clear, { hidden: !(file instanceof File), textContent: `Remove ${file?.name}` });
  const choose = (file) => {
    show(file);
    set(file);
  };
  input.onchange = () => choose(input.files[0]);
  clear.onclick = () => {
    input.value = "";
    choose(undefined);
    input.focus();
  };
  show(value);
  return make("span", { className: "picker" }, input, clear);
}
