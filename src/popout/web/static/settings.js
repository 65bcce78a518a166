// The choice of action, and its controls: the common ones in view, the rest under "More options".

import { PRESETS, traits } from "./actions.js";
import { control } from "./controls.js";
import { $, make, titled } from "./dom.js";
import { actionNames, isForOnePhoto, service, work } from "./work.js";

export class Settings {
  #stages = [];

  constructor(changed) {
    this.changed = changed;
  }

  // Builds every control anew, for the current action and photo.
  show() {
    if (!$("actions").children.length) $("actions").append(...actionNames.map((name) => this.#tab(name)));
    const { first, own, data } = traits(work.action);
    const options = [...own, ...service.actions[work.action].options, ...(data ? [] : service.file)];
    const made = (scope) => (option) => this.#control(option, isForOnePhoto(option) ? work.photo.values : work.values[scope]);
    const common = first.flatMap((name) => options.filter((option) => option.name === name));
    $("common").replaceChildren(...common.map(made(work.action)));
    $("rare").replaceChildren(...options.filter((option) => !common.includes(option)).map(made(work.action)));
    $("finding").replaceChildren(...service.finding.map(made("finding")));
  }

  // The stages depend on the method, and are known only from a result.
  offerStages(stages) {
    if (stages.join() === this.#stages.join()) return;
    this.#stages = stages;
    const option = service.actions[work.action].options.find(({ name }) => name === "stage");
    if (option) document.querySelector("[data-option=stage]").replaceWith(this.#control(option, work.values[work.action]));
  }

  // An error's message starts with the name of the option at fault.
  blame(message = "") {
    for (const element of document.querySelectorAll("[data-option]")) {
      const atFault = message.startsWith(`${element.dataset.option}: `);
      element.classList.toggle("at-fault", atFault);
      if (atFault) element.closest("details")?.setAttribute("open", "");
    }
  }

  #tab(name) {
    const radio = make("input", { type: "radio", name: "action", value: name, checked: name === work.action });
    radio.onchange = () => {
      work.action = name;
      this.show();
      this.changed();
    };
    return make("label", { title: service.actions[name].summary }, radio, traits(name).title ?? titled(name));
  }

  #control(option, values) {
    const { name } = option;
    const choices = { method: service.methods, fallback: service.methods, stage: this.#stages }[name];
    const placeholder = { method: service.methods[0], format: "usual", stage: "all", ...traits(work.action).placeholders }[name];
    return control(option, values[name], (value) => {
      if (value === undefined) delete values[name];
      else values[name] = value;
      this.changed();
    }, { presets: PRESETS[name], choices, placeholder });
  }
}
