/** @import { Moved } from "page/types" */
/** @import { Study } from "page/study.js" */

import { controls, element } from "page/dom.js";
import { readable } from "page/format.js";

const prices = [0, 0.02, 0.04, 0.06, 0.08, 0.1, 0.12, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5];
const volumes = [1e3, 2e3, 5e3, 1e4, 2e4, 5e4, 1e5, 2e5, 5e5, 1e6, 2e6, 5e6, 1e7];

/** They change `moved`, and then call `changed`. @param {Study} study @param {Moved} moved @param {() => void} changed */
export function sliders({ data, designs }, moved, changed) {
  if (!data.assumptions) return null;
  /** @type {(() => void)[]} */
  const resets = [];

  /**
   * At the study's own value, a slider counts as not moved.
   * @param {keyof Moved} key @param {string} label @param {number[]} usual @param {number} own @param {(value: number) => string} spell
   */
  function slider(key, label, usual, own, spell, ownText = spell(own)) {
    const stops = [...new Set([...usual, own])].sort((a, b) => a - b);
    const input = element("input", { type: "range", id: key, min: "0", max: String(stops.length - 1) });
    const output = element("output");
    /** @param {number} value */
    const set = (value) => {
      moved[key] = value === own ? null : value;
      input.valueAsNumber = stops.indexOf(value);
      output.value = value === own ? ownText : spell(value);
      input.ariaValueText = output.value;
    };
    input.oninput = () => {
      set(stops[input.valueAsNumber]);
      changed();
    };
    resets.push(() => set(own));
    set(own);
    return element("label", {}, label, input, output);
  }

  /** @param {number} volume */
  const chips = (volume) => `${readable(volume)} chips`;
  const built = [...new Set(designs.map((design) => design.number("volume")).filter(Number.isFinite))];
  const reset = () => {
    for (const each of resets) each();
    changed();
  };
  return controls(
    slider("electricity", "Electricity", prices, data.assumptions.electricity, (price) => `$${price}/kWh`),
    slider(
      "years",
      "Life",
      data.assumptions.lives,
      data.years,
      (years) => `${years} year${years === 1 ? "" : "s"}`,
    ),
    built.length === 1 && slider("volume", "Volume built", volumes, built[0], chips),
    // With volumes of their own, the designs need a stop that is none of the usual ones.
    built.length > 1 && slider("volume", "Volume built", volumes, built[0] + 0.5, chips, "each its own"),
    element("button", { onclick: reset }, "Reset"),
  );
}
