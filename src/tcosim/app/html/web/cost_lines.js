/** @import { Design } from "page/design.js" */
/** @import { Study } from "page/study.js" */

import { tcoParts, volumeOf } from "page/costs.js";

const parts = ["CapEx, without NRE", "NRE", "electricity", "other OpEx and rent"];

/** The lines of a replica's TCO, in dollars. Once a slider has moved, only four coarse ones are known. @param {Study} study */
export function costLines({ legend, assumed, isMoved }) {
  if (!isMoved || !assumed)
    return {
      lines: legend.lines,
      groups: legend.groups,
      amountsOf: (/** @type {Design} */ { stored }) => stored.lines,
    };
  /** @param {Design} design */
  const amountsOf = ({ stored }) => {
    const terms = stored.terms[assumed.life];
    return terms ? tcoParts(terms, assumed.electricity, volumeOf(terms, stored.is_new, assumed)) : [];
  };
  return { lines: parts.map((name) => ({ name, group: name })), groups: parts, amountsOf };
}
