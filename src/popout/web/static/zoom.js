// Zooms the photo and the result together, and keeps them scrolled to the same place.

import { $ } from "./dom.js";

const MOST = 32;

export class Zoom {
  level = 1;

  // `closer` is called whenever more detail may be needed.
  constructor(frames, closer) {
    Object.assign(this, { frames, closer });
    $("zoom-in").onclick = () => this.set(this.level * 2);
    $("zoom-out").onclick = () => this.set(this.level / 2);
    $("zoom-fit").onclick = () => this.set(1);
    visualViewport.addEventListener("resize", closer);
    for (const frame of frames) {
      frame.onscroll = () => frame.matches(":hover, :focus-within") && this.#follow(frame);
      frame.ontouchmove = () => this.#follow(frame);
      frame.addEventListener("wheel", (event) => {
        if (!event.ctrlKey && !event.metaKey) return;
        event.preventDefault();
        const { left, top } = frame.getBoundingClientRect();
        this.set(this.level * 2 ** (-Math.sign(event.deltaY) / 4), frame, [event.clientX - left, event.clientY - top]);
      }, { passive: false });
    }
  }

  // Whether the user is looking closely, by these controls or by pinching.
  get close() {
    return this.level * visualViewport.scale > 1.1;
  }

  // What is at `spot` of the frame stays there.
  set(level, frame = this.frames[0], spot = [frame.clientWidth / 2, frame.clientHeight / 2]) {
    const picture = frame.firstElementChild;
    const x = (frame.scrollLeft + spot[0] - picture.offsetLeft) / picture.offsetWidth;
    const y = (frame.scrollTop + spot[1] - picture.offsetTop) / picture.offsetHeight;
    this.level = Math.min(Math.max(level, 1), MOST);
    $("editor").style.setProperty("--zoom", this.level);
    $("zoom-fit").textContent = this.level === 1 ? "Fit" : `${+this.level.toFixed(1)}×`;
    frame.scrollTo(picture.offsetLeft + x * picture.offsetWidth - spot[0], picture.offsetTop + y * picture.offsetHeight - spot[1]);
    this.#follow(frame);
    this.closer();
  }

  #follow(leader) {
    const x = (leader.scrollLeft + leader.clientWidth / 2) / leader.scrollWidth;
    const y = (leader.scrollTop + leader.clientHeight / 2) / leader.scrollHeight;
    for (const frame of this.frames.filter((other) => other !== leader)) {
      frame.scrollTo(x * frame.scrollWidth - frame.clientWidth / 2, y * frame.scrollHeight - frame.clientHeight / 2);
    }
  }
}
