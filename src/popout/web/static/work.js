// What the user has set up: the photos, the action, and the options' values. And that as a request.

import { ORDER, givesData, traits } from "./actions.js";
import { asText } from "./marks.js";

export const service = await (await fetch("v1/options")).json();
export const actionNames = [...new Set([...ORDER, ...Object.keys(service.actions)])];

export const work = {
  photos: [],
  photo: null,
  action: actionNames[0],
  // Each action's own, and under `finding` those that all share.
  values: { finding: {}, ...Object.fromEntries(actionNames.map((name) => [name, { ...traits(name).initial }])) },
};

export const isDrawn = (option) => option.form.startsWith("X,Y");
export const isForOnePhoto = (option) => /MAP|MASK/.test(option.form);
const optionsOf = (action) => [...service.finding, ...service.actions[action].options];

// The options that are given by drawing on the photo: the hints, then the action's own regions.
export const tools = (action) => optionsOf(action).filter(isDrawn);

export function valuesFor(photo, action = work.action, shared = work.values) {
  const own = Object.entries(photo.values).filter(([name]) => optionsOf(action).some((option) => option.name === name));
  const values = traits(action).complete({ ...shared.finding, ...shared[action], ...Object.fromEntries(own) }, photo);
  return givesData(action, values) ? { ...values, format: undefined, quality: undefined } : values;
}

// As a list of [name, value], with the marks last and in the order in which they were drawn.
export function request(photo, action = work.action, values = valuesFor(photo, action)) {
  const repeats = (name) => optionsOf(action).some((option) => option.name === name && option.repeats);
  const given = Object.entries(values).filter(([, value]) => value !== undefined).flatMap(([name, value]) =>
    (typeof value === "string" && repeats(name) ? value.split(/\s+/) : [value]).map((one) => [name, one]));
  const kinds = tools(action).map(({ name }) => name);
  return [...given, ...photo.marks.filter(({ kind }) => kinds.includes(kind)).map((mark) => [mark.kind, asText(mark)])];
}
