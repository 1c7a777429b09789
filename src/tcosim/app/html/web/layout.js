// Lays out charts and tables for the width that they get, on a screen and on paper.

/** @typedef {(width: number) => Promise<unknown> | undefined | void} Fit */

/** @type {WeakMap<Element, { fit: Fit, width: number }>} */
const fits = new WeakMap();
/** @type {Promise<unknown> | null} */
let due = null;

/** Calls `fit` once the element is shown, and whenever its width changes. @template {HTMLElement} E @param {E} element @param {Fit} fit */
export function fitted(element, fit) {
  element.classList.add("fitted");
  fits.set(element, { fit, width: 0 });
  layOut();
  return element;
}

/** For an element whose content has changed. @param {Element} element */
export function refit(element) {
  const known = fits.get(element);
  if (known) known.width = 0;
  layOut();
}

function fitAll() {
  // Measure everything first, since each change would make the browser lay out the page again.
  const all = [...document.querySelectorAll(".fitted")].map((each) => ({
    known: fits.get(each),
    width: each.clientWidth,
  }));
  return Promise.all(
    all.map(({ known, width }) => {
      if (!known || width === 0 || width === known.width) return undefined;
      known.width = width;
      return known.fit(width);
    }),
  );
}

/** Fits all that needs it when the running script has ended, and so before the browser paints. */
function layOut() {
  due ??= Promise.resolve().then(() => {
    due = null;
    return fitAll();
  });
  return due;
}

/** Keeps the element's height until its new charts are drawn, so that the page does not jump. @param {HTMLElement} element @param {() => void} change */
export function steadily(element, change) {
  element.style.minHeight = `${element.offsetHeight}px`;
  change();
  layOut().then(() => element.style.removeProperty("min-height"));
}

export const isOnPaper = () => document.documentElement.classList.contains("paper");

/** The width that the style sheet gives an element on A4. @param {Element} element */
export function paperWidth(element) {
  if (element.closest(".columns")) return 332;
  return element.closest("#opening") ? 400 : 670;
}

/** @param {boolean} isPrinting */
function setPaper(isPrinting) {
  document.documentElement.classList.toggle("paper", isPrinting);
  fitAll();
}

addEventListener("resize", layOut);
addEventListener("toggle", layOut, { capture: true });
addEventListener("beforeprint", () => setPaper(true));
addEventListener("afterprint", () => setPaper(false));
