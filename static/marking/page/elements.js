// The page's links, icons and pictures in the frame: clicking one that has no words, and where each is drawn.

import { selectValue } from "../attribute_menu.js";
import { elementOf, marksIn, PICTURE, stretchOf, valuesOf, WORDS } from "../attributes.js";
import { selection } from "../selection.js";
import { store } from "../store.js";

// A picture in a link that is no larger than this, in pixels, is the link's icon.
const LARGEST_ICON = 48;
const SMALLEST_TARGET = 4;
const SETTLING_MILLISECONDS = 100;
// An icon whose font or image did not come has no size, and could not be clicked.
const STAND_IN_STYLE = `[data-fieldmark-stand-in] {
  display: inline-block !important; min-width: 20px !important; min-height: 20px !important; vertical-align: middle !important;
  visibility: visible !important; outline: 1px dashed #888 !important; outline-offset: -1px !important;
}`;

export class Elements {
  // `nodes` has the frame's element for each number.
  constructor(surface, nodes) {
    this.surface = surface;
    this.nodes = nodes;
    this.numbers = new Map([...nodes].map(([number, node]) => [node, number]));
    this.addresses = Map.groupBy(
      valuesOf().filter(({ attribute }) => [WORDS, PICTURE].includes(attribute)),
      (value) => nodes.get(elementOf(value)),
    );
    this.addresses.delete(undefined);
    const page = surface.element.ownerDocument;
    page.head.append(Object.assign(page.createElement("style"), { textContent: STAND_IN_STYLE }));
  }

  // Style sheets, fonts and images come one by one, and each can give an icon its size or show that it has none.
  keepIconsClickable(onChange) {
    let timer;
    const check = () => {
      clearTimeout(timer);
      timer = setTimeout(() => {
        this.showMissingIcons();
        onChange();
      }, SETTLING_MILLISECONDS);
    };
    this.surface.frame.addEventListener("restyled", check);
    for (const type of ["load", "error"]) this.surface.element.addEventListener(type, check, true);
    this.showMissingIcons();
  }

  showMissingIcons() {
    const wordless = [...this.addresses.keys()].filter((node) => !node.textContent.trim());
    wordless.forEach((node) => node.removeAttribute("data-fieldmark-stand-in"));
    const isMissing = (node) => {
      const { width, height } = boxOf(node);
      return Math.min(width, height) < SMALLEST_TARGET && node.checkVisibility();
    };
    const missing = new Set(wordless.filter(isMissing));
    // A link gets its size from the picture in it.
    for (const node of missing) {
      if (![...node.querySelectorAll("img")].some((image) => missing.has(image))) {
        node.setAttribute("data-fieldmark-stand-in", "");
      }
    }
  }

  // Takes a click on an icon or a picture for itself. One on words is left to the text.
  takeClick({ target, button }) {
    if (button !== 0 || !target.ownerDocument.getSelection().isCollapsed) return false;
    const around = [];
    for (let node = target; node; node = node.parentElement) around.push(node);
    const values = around.flatMap((node) => this.addresses.get(node) ?? []);
    const link = values.find(({ attribute }) => attribute === WORDS);
    const picture = this.addresses.get(target)?.find(({ attribute }) => attribute === PICTURE);
    if (/[\p{L}\p{N}]/u.test(target.textContent) || !(link || picture)) return false;
    const { width, height } = target.getBoundingClientRect();
    const rows = [...store.state.rows.keys()];
    const isTaken = (value) => rows.some((row) => marksIn(row).some((found) => found.value === value));
    const preferred = Math.max(width, height) > LARGEST_ICON ? [picture, link] : [link, picture];
    const value = preferred.find((one) => one && isTaken(one)) ?? preferred.find(Boolean);
    const elements = new Set(around.map((node) => this.numbers.get(node)));
    selectValue(this.surface, stretchOf(this.surface, value), value, { node: target, elements });
    return true;
  }

  // What the overlay draws of these rows. A heading's link is a value of every row below it.
  boxes(rows) {
    const seen = new Set();
    const boxes = [];
    for (const { kind, mark, row, value } of rows.flatMap(marksIn)) {
      const node = this.nodes.get(elementOf(value));
      const key = `${mark.field} ${mark.part}`;
      // A whole card may be the element, and must not be painted over.
      const isBlock = store.sample.text.slice(...stretchOf(this.surface, value)).includes("\n");
      if (node && !seen.has(key)) {
        boxes.push({ kind, field: mark.field, row, isBlock, isNamed: true, box: boxOf(node) });
      }
      seen.add(key);
    }
    if (selection?.node) boxes.push({ kind: "chosen", box: selection.node.getBoundingClientRect() });
    return boxes;
  }
}

// A link's own box is that of its line, also where it holds a taller picture.
function boxOf(node) {
  const own = node.getBoundingClientRect();
  const range = node.ownerDocument.createRange();
  range.selectNodeContents(node);
  const inner = range.getBoundingClientRect();
  return inner.width * inner.height > own.width * own.height ? inner : own;
}
