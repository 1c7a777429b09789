/** @import { Moved } from "page/types" */
/** @import { Child } from "page/dom.js" */
/** @import { Study } from "page/study.js" */

import { element, fill } from "page/dom.js";
import { steadily } from "page/layout.js";

/** A variant as the reader sees it. Each part of the page that names a cost either follows it or is marked as fixed. */
export class View {
  /** @type {((study: Study) => void)[]} */
  #listeners = [];

  /** @param {Study} stated @param {Moved} moved */
  constructor(stated, moved) {
    this.stated = stated;
    this.current = stated.under(moved);
  }

  /** @param {Moved} moved */
  move(moved) {
    this.current = this.stated.under(moved);
    for (const listener of this.#listeners) listener(this.current);
  }

  /** Calls `listener` now, and after each move of a slider. @param {(study: Study) => void} listener */
  listen(listener) {
    this.#listeners.push(listener);
    listener(this.current);
  }

  /** A part that is made again after each move. @param {(study: Study) => Child} make */
  follow(make) {
    const made = element("div");
    this.listen((study) => steadily(made, () => fill(made, study.designs.length > 0 && make(study))));
    return made;
  }

  /** A part that cannot follow the sliders, and says so once they have moved. @param {Child[]} children */
  fixed(...children) {
    if (!children.some(Boolean)) return null;
    const mark = element(
      "p",
      { className: "warning" },
      "This part does not follow the sliders. It holds for the study's own assumptions.",
    );
    const made = element("div", {}, mark, ...children);
    this.listen(({ isMoved }) => {
      mark.hidden = !isMoved;
      made.className = isMoved ? "fixed" : "";
    });
    return made;
  }
}
