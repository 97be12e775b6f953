// The page in its frame as a surface. Each of its text nodes has a known place in the page's text.

import { Surface } from "../surface.js";
import { countWhile, toUnits } from "../text.js";

const LONGEST_WHOLE = 400;
// So many places of the text are measured to find what is in view.
const PROBES = 500;

// An unmasked e-mail address is shown in place of a text of another length, so places in it are scaled.
const lengthInText = (node) => Number(node.parentElement.getAttribute("data-fieldmark-masked") ?? node.length);
const inText = (node, offset) => Math.round((offset * lengthInText(node)) / node.length);
const inNode = (node, offset) =>
  Math.min(node.length, Math.max(0, Math.round((offset * node.length) / lengthInText(node))));

export class FrameSurface extends Surface {
  drawsInText = false;

  constructor(frame, texts, text, part) {
    super(frame.contentDocument.documentElement, text, null, part);
    this.frame = frame;
    this.runs = texts
      .filter(({ node }) => node.data.trim())
      .map(({ node, start }) => ({ node, start: toUnits(text, start) }));
    this.starts = new Map(this.runs.map(({ node, start }) => [node, start]));
    // The browser keeps every range up to date until it is collected, so one serves for all measuring.
    this.ruler = this.element.ownerDocument.createRange();
  }

  offsetOf(node, offset) {
    const clamp = (place) => Math.max(0, Math.min(this.text.length, place));
    if (this.starts.has(node)) return clamp(this.starts.get(node) + inText(node, offset));
    const point = node.ownerDocument.createRange();
    point.setStart(node, offset);
    const following = this.runs[countWhile(this.runs, (run) => point.comparePoint(run.node, 0) < 0)];
    return following ? clamp(following.start + following.node.data.startsWith(" ")) : this.text.length;
  }

  rangeOf(start, end) {
    const range = this.element.ownerDocument.createRange();
    const [first, last] = [this.runAt(start), this.runAt(end - 1)];
    if (!first) return range;
    range.setStart(first.node, inNode(first.node, start - first.start));
    range.setEnd(last.node, inNode(last.node, end - last.start));
    return range;
  }

  indexOfRun(index) {
    return Math.max(0, countWhile(this.runs, ({ node, start }) => start + node.data.startsWith(" ") <= index) - 1);
  }

  runAt(index) {
    return this.runs[this.indexOfRun(index)];
  }

  // The boxes of the text alone, one for each line: a range's own would include whole elements.
  boxesOf(start, end) {
    const boxes = [];
    for (let index = this.indexOfRun(start); this.runs[index]?.start < end; index++) {
      const { node, start: offset } = this.runs[index];
      this.ruler.setStart(node, inNode(node, start - offset));
      this.ruler.setEnd(node, inNode(node, end - offset));
      boxes.push(...[...this.ruler.getClientRects()].filter((box) => box.width > 1 && box.height > 1));
    }
    return boxes;
  }

  // The stretches of the text that may be in view. Columns and grids make several, so no search by halves would do.
  stretchesInView() {
    const height = this.frame.clientHeight;
    const stretches = [];
    let before = { index: 0, top: -Infinity, bottom: -Infinity };
    const reach = (probe) => {
      const crossesView = Math.min(before.top, probe.top) < height && Math.max(before.bottom, probe.bottom) >= 0;
      if (crossesView && stretches.at(-1)?.[1] === before.index) stretches.at(-1)[1] = probe.index;
      else if (crossesView) stretches.push([before.index, probe.index]);
      before = probe;
    };
    for (let index = 0; height && index < this.text.length; index += Math.ceil(this.text.length / PROBES)) {
      const [box] = this.boxesOf(index, index + 3);
      if (box) reach({ index, top: box.top, bottom: box.bottom });
    }
    reach({ index: this.text.length, top: Infinity, bottom: Infinity });
    return stretches;
  }

  // The element that was clicked, or its line if it is a long one.
  wholeAt(index) {
    const element = this.runAt(index).node.parentElement;
    const [start, end] = [this.offsetOf(element, 0), this.offsetOf(element, element.childNodes.length)];
    const whole = this.text.slice(start, end).trimEnd();
    return whole.length <= LONGEST_WHOLE && whole.split("\n").length <= 3
      ? [start, start + whole.length]
      : super.wholeAt(index);
  }

  boxOf(range) {
    const [box, frame] = [range.getBoundingClientRect(), this.frame.getBoundingClientRect()];
    return new DOMRect(frame.left + box.left, frame.top + box.top, box.width, box.height);
  }

  reveal(index) {
    const { top, bottom, left } = this.rangeOf(index, index + 1).getBoundingClientRect();
    const view = this.frame.contentWindow;
    const isAtEdge = top < 40 || bottom > view.innerHeight - 120 || left < 0 || left > view.innerWidth - 40;
    if (isAtEdge) this.runAt(index).node.parentElement.scrollIntoView({ block: "nearest", inline: "nearest" });
    const { top: now } = this.rangeOf(index, index + 1).getBoundingClientRect();
    if (now !== top || top < 0 || top > view.innerHeight) view.scrollBy(0, now - view.innerHeight / 4);
  }

  focus(options) {
    this.element.ownerDocument.body.focus(options);
  }
}
