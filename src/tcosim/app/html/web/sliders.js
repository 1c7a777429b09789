/** @import { Moved } from "page/types" */
/** @import { Study } from "page/study.js" */
/** @import { View } from "page/view.js" */

import { element } from "page/dom.js";
import { counted, readable } from "page/format.js";

const prices = [0, 0.02, 0.04, 0.06, 0.08, 0.1, 0.12, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5];
const volumes = [1e3, 2e3, 5e3, 1e4, 2e4, 5e4, 1e5, 2e5, 5e5, 1e6, 2e6, 5e6, 1e7];

/** Says where the volume that was asked for is not the one applied. @param {Study} study */
function raisedVolumes({ assumed, designs }) {
  const asked = assumed?.volume ?? Number.POSITIVE_INFINITY;
  const raised = designs.filter((design) => design.stored.is_new && design.number("volume") > asked);
  if (raised.length === 0) return "";
  const others =
    raised.length > 1
      ? ` Likewise ${counted(raised.length - 1, "other design")}; the table has each volume.`
      : "";
  return `${raised[0].name} is priced at a volume of ${readable(raised[0].number("volume"))}, since its own fleet uses that many on average.${others}`;
}

/** They change `moved`, which all variants share, and then call `changed`. @param {View} view @param {Moved} moved @param {() => void} changed */
export function sliders(view, moved, changed) {
  const { data } = view.stated;
  if (!data.assumptions) return null;
  /** @type {(() => void)[]} */
  const resets = [];

  /**
   * At the study's own value, a slider counts as not moved.
   * @param {keyof Moved} key @param {string} label @param {number[]} usual @param {number} own @param {(value: number) => string} spell
   */
  function slider(key, label, usual, own, spell, ownText = spell(own)) {
    // Another variant may have left a value that this one cannot take.
    const first = (key === "years" ? view.current.years : moved[key]) ?? own;
    const stops = [...new Set([...usual, own, first])].sort((a, b) => a - b);
    const input = element("input", { type: "range", id: key, min: "0", max: String(stops.length - 1) });
    const output = element("output");
    /** @param {number} value */
    const show = (value) => {
      input.valueAsNumber = stops.indexOf(value);
      output.value = value === own ? ownText : spell(value);
      input.ariaValueText = output.value;
    };
    input.oninput = () => {
      const value = stops[input.valueAsNumber];
      moved[key] = value === own ? null : value;
      show(value);
      changed();
    };
    resets.push(() => show(own));
    show(first);
    return element("label", {}, element("span", {}, label), input, output);
  }

  /** @param {number} volume */
  const chips = (volume) => counted(volume, "chip");
  const built = view.stated.volumes();
  const onclick = () => {
    Object.assign(moved, { electricity: null, years: null, volume: null });
    for (const each of resets) each();
    changed();
  };
  const reset = element("button", { id: "reset", onclick }, "Reset");
  const status = element("p", { id: "moved", role: "status" });
  view.listen((study) => {
    status.textContent = study.isMoved
      ? `These are your settings, not the study's. ${raisedVolumes(study)}`.trim()
      : "";
  });
  return element(
    "div",
    { id: "sliders", className: "controls" },
    slider("electricity", "Electricity", prices, data.assumptions.electricity, (price) => `$${price}/kWh`),
    slider("years", "Life", data.assumptions.lives, data.years, (years) => counted(years, "year")),
    built.length === 1 && slider("volume", "Volume of new designs", volumes, built[0], chips),
    // With volumes of their own, the designs need a stop that is none of the usual ones.
    built.length > 1 &&
      slider("volume", "Volume of new designs", volumes, built[0] + 0.5, chips, "each its own"),
    reset,
    status,
  );
}
