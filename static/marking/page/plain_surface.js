// The page as plain text. It stands in blocks of lines, and marks are drawn only into those that are near the view.

import { el } from "../dom.js";
import { store } from "../store.js";
import { drawText } from "../stretches.js";
import { Surface } from "../surface.js";

// In characters, and then on to the end of the line.
const BLOCK_LENGTH = 1500;

export class PlainSurface extends Surface {
  blocks = [];

  draw() {
    for (const block of this.nearBlocks()) this.drawBlock(block);
  }

  stretchesInView() {
    const near = this.nearBlocks();
    return near.length ? [[near[0].start, near.at(-1).end]] : [];
  }

  reveal(index) {
    this.drawBlock(this.allBlocks().findLast(({ start }) => start <= index));
    super.reveal(index);
    this.draw();
  }

  drawBlock(block) {
    if (block.state !== store.state) drawText(this, block.element, block.start, block.end);
    block.state = store.state;
  }

  nearBlocks() {
    const blocks = this.allBlocks();
    const view = this.element.getBoundingClientRect();
    const isNear = ({ top, bottom }) => top < view.bottom + view.height && view.top - view.height < bottom;
    return blocks.filter(({ element }) => isNear(element.getBoundingClientRect()));
  }

  // They are made when the text is first shown.
  allBlocks() {
    if (this.blocks.length) return this.blocks;
    for (let start = 0, end; start < this.text.length; start = end) {
      end = this.text.indexOf("\n", start + BLOCK_LENGTH) + 1 || this.text.length;
      this.blocks.push({ start, end, element: el("div", {}, this.text.slice(start, end)) });
    }
    this.element.replaceChildren(...this.blocks.map(({ element }) => element));
    return this.blocks;
  }
}
