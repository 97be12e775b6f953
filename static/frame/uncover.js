// Does what the page's scripts would have done by the time someone reads it: reveal the content, close the banners.

const CONSENT = /cookie|consent|gdpr|onetrust|didomi/i;
const FADES_IN = /\b(wow|aos|animat|fade|reveal|lazy|cloak|preload)|elementor-invisible/i;
const POPS_UP = /menu|modal|dialog|popup|dropdown|tooltip/i;
const PANELS = '[data-fieldmark-look="folded"], [role="tabpanel"], .tab-pane, .collapse:not(.navbar-collapse)';
// Larger than an icon, in pixels.
const COVER_SIZE = 60;

// The verdicts rest on the page's own styles, so they are made anew whenever those change.
export function uncover(page) {
  const { scrollX, scrollY } = page.defaultView;
  for (const element of page.querySelectorAll("[data-fieldmark]")) element.removeAttribute("data-fieldmark");
  const half = lengthOf(page.body) / 2;
  // A level at a time, and only below what shows: reading styles between changes would lay the page out each time.
  for (let level = [page.documentElement]; level.length;) {
    const verdicts = level.map((element) => [element, judge(element, half)]);
    for (const [element, verdict] of verdicts) if (verdict) element.setAttribute("data-fieldmark", verdict);
    level = level
      .filter((element) => element.firstElementChild && styleOf(element).display !== "none")
      .flatMap((element) => [...element.children]);
  }
  page.defaultView.scrollTo(scrollX, scrollY);
}

function judge(element, half) {
  const style = styleOf(element);
  const isHidden = style.display === "none" || isUnseen(style);
  const isConfined = style.position === "fixed" || style.overflowY === "hidden";
  if ((isHidden || isConfined) && holdsContent(element, half)) return freeContent(element, style);
  if (isHidden && isClosedPanel(element, style)) return "unfolded visible";
  if (style.position === "fixed") return isInTheWay(element) ? "gone" : "unfixed";
  if (style.position === "sticky") return CONSENT.test(namesOf(element)) ? "gone" : "in-flow";
  if (style.position === "absolute" && element.localName !== "img") return isCover(element) ? "through" : "";
  return isUnseen(style) && fadesIn(element, style) ? "visible" : "";
}

// Whatever holds most of the text is the page itself, however it is hidden.
function holdsContent(element, half) {
  if (element.matches("html, body")) return true;
  if (lengthOf(element) <= half) return false;
  const names = namesOf(element);
  return !element.matches("head, nav, dialog") && !CONSENT.test(names) && !POPS_UP.test(names);
}

// Tabs and accordions are read, so they are shown. A linked sheet may have closed one of which the engine does not know.
function isClosedPanel(element, style) {
  if (!element.matches(PANELS) || ["fixed", "absolute"].includes(style.position)) return false;
  const names = namesOf(element);
  return !element.closest("nav, header, footer, dialog") && !CONSENT.test(names) && !POPS_UP.test(names);
}

function freeContent(element, style) {
  const isClipped = style.overflowY === "hidden" && element.scrollHeight > element.clientHeight + COVER_SIZE;
  const verdicts = {
    displayed: style.display === "none",
    visible: isUnseen(style),
    "in-flow": style.position === "fixed",
    unclipped: isClipped,
  };
  return Object.keys(verdicts)
    .filter((name) => verdicts[name])
    .join(" ");
}

// A bar at the top or at the side is usually the site's own menu.
function isInTheWay(element) {
  const { innerWidth, innerHeight } = element.ownerDocument.defaultView;
  const { top, width, height } = element.getBoundingClientRect();
  const isOverlay = width > innerWidth / 2 && height > innerHeight / 2;
  return isOverlay || top > innerHeight / 5 || CONSENT.test(namesOf(element) + element.textContent);
}

// Such as an empty link that is stretched over a card.
function isCover(element) {
  const hasText = [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
  return !hasText && element.offsetWidth > COVER_SIZE && element.offsetHeight > COVER_SIZE;
}

// What is transparent but takes up its place can be shown without covering anything.
function fadesIn(element, style) {
  if (styleOf(element.parentElement).visibility === "hidden") return false;
  return style.visibility === "visible" || FADES_IN.test(namesOf(element));
}

const styleOf = (element) => element.ownerDocument.defaultView.getComputedStyle(element);
const isUnseen = (style) => style.opacity === "0" || style.visibility === "hidden";
const lengthOf = (element) => element.textContent.length;
const namesOf = (element) => ["id", "class", "role"].map((name) => element.getAttribute(name) ?? "").join(" ");
