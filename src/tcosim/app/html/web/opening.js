// The top of the page: the answer, its chart, and its caveats.

/** @import { Child } from "page/dom.js" */
/** @import { View } from "page/view.js" */

import { verdict } from "page/answer.js";
import { caveats } from "page/caveats.js";
import { costBars } from "page/cost_bars.js";
import { aside, element, fill } from "page/dom.js";
import { capitalised } from "page/format.js";
import { movesChart } from "page/moves.js";
import { speedCurve } from "page/speed_curve.js";

/** The parts have no common parent, so that the sliders can stay in sight down the whole page. @param {View} view @param {Child} sliders */
export function opening(view, sliders) {
  const answer = element("div", { id: "answer", ariaLive: "polite" });
  const work = aside(`${capitalised(view.stated.data.work)}.`);
  view.listen((study) => fill(answer, work, verdict(study)));
  const evidence = view.follow((study) =>
    element(
      "div",
      { id: "opening" },
      element(
        "div",
        { className: "opening-chart" },
        movesChart(study) ?? speedCurve(study) ?? costBars(study),
      ),
      caveats(study),
    ),
  );
  return [answer, sliders, evidence];
}
