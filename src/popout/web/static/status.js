// Errors and signs of work. Both are fixed to the window, so they are always in view.

import { $ } from "./dom.js";

let jobs = 0;

export function complain(message) {
  $("problem").textContent = [$("problem").textContent, message].filter(Boolean).join("\n");
}

export function dismiss() {
  $("problem").textContent = "";
}

function count(change) {
  jobs += change;
  $("main").setAttribute("aria-busy", jobs > 0);
}

// Makes `work(signal, ...)` a job that shows while it runs, and that a later call of it aborts.
export function superseding(work) {
  let controller;
  const job = async (...values) => {
    job.abort();
    const { signal } = (controller = new AbortController());
    count(+1);
    try {
      await work(signal, ...values);
    } catch (error) {
      if (!signal.aborted) complain(error.message);
    } finally {
      count(-1);
    }
  };
  job.abort = () => controller?.abort();
  return job;
}
