// Finding and making elements. Children that are strings become text, never markup.

export const $ = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

// Shows a blob in an <img>, or nothing, and frees the one that was there.
export function setPicture(image, blob) {
  URL.revokeObjectURL(image.src);
  if (blob) image.src = URL.createObjectURL(blob);
  else image.removeAttribute("src");
}

export const titled = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
export const percent = (share) => `${Math.floor(100 * share)}%`;
