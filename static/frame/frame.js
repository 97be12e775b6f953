// Shows a stored page in a frame in which nothing can run. `view` comes from `page_view` on the server.

import { followArrivals, oncePerFrame } from "./arrivals.js";
import { build } from "./build.js";
import { OUR_STYLE } from "./style.js";
import { uncover } from "./uncover.js";

// Any other sheet applies at once, and judging a long page again would take as long as showing it.
const IMPORTS = /@import/i;

// Resolves as soon as the text is there. As style sheets and fonts follow, the iframe gets "restyled" events.
// The iframe must be in the document, and stay in its place: moving it empties it.
export async function showPage(iframe, view) {
  const page = await openBlank(iframe, view.frame);
  const restyled = () => {
    uncover(page);
    iframe.dispatchEvent(new Event("restyled"));
  };
  // A capture has all its files at hand, or never will.
  if (view.assets) followArrivals(page, view.assets, restyled);
  // A sheet applies only once those that it imports are there too. One that is missing ends in an error.
  const settled = oncePerFrame(() => page.defaultView && restyled());
  for (const type of ["load", "error"]) {
    page.head.addEventListener(type, ({ target }) => IMPORTS.test(target.textContent) && settled(), true);
  }
  page.head.append(...[{ css: OUR_STYLE }, ...view.sheets].map((sheet) => sheetElement(page, sheet)));
  const { texts, links, images, numbered } = build(page, view.nodes);
  loadWhenNear(page, images);
  uncover(page);
  return { document: page, texts, links, numbered };
}

async function openBlank(iframe, address) {
  iframe.sandbox = "allow-same-origin";
  // A frame is transparent, and pages count on white behind them.
  Object.assign(iframe.style, { background: "white", colorScheme: "light" });
  await new Promise((resolve) => {
    iframe.addEventListener("load", resolve, { once: true });
    iframe.src = address;
  });
  // Any other answer, such as the sign-in page, refuses to be framed.
  if (!iframe.contentDocument) throw new Error("The page cannot be shown. Reload to try again.");
  return iframe.contentDocument;
}

// Not a <link>: Chromium drops a linked sheet when an @import within one of its imports is replaced.
function sheetElement(page, { address, css = `@import url(${JSON.stringify(address)});`, media = "" }) {
  return Object.assign(page.createElement("style"), { textContent: css, media });
}

// Browsers ignore loading="lazy" where scripts are off.
function loadWhenNear(page, images) {
  const load = (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      observer.unobserve(target);
      target.src = images.get(target);
    }
  };
  const observer = new IntersectionObserver(load, { root: page, rootMargin: "200%" });
  for (const image of images.keys()) observer.observe(image);
}
