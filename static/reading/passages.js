// Passages of a story's text: finding them from a selection, stepping through them, and drawing them.
// A passage is [start, end] in JavaScript's units. An entry counts code points, as the server does.

export class StoryText {
  #lines;
  #pieces = {};

  constructor(element) {
    this.element = element;
    this.text = [...element.children].map((line) => line.textContent).join("\n");
    let start = 0;
    this.#lines = [...element.children].map((line) => {
      const found = { line, start, end: start + line.textContent.length };
      start = found.end + 1;
      return found;
    });
  }

  entryOf(passage) {
    return passage.map((offset) => [...this.text.slice(0, offset)].length).join("-");
  }

  passageOf(entry) {
    if (!/^\d+-\d+$/.test(entry)) return null;
    const points = [...this.text];
    return entry.split("-").map((count) => points.slice(0, Number(count)).join("").length);
  }

  // What is selected of the story, also if the selection runs beyond it.
  selected() {
    const selection = getSelection();
    if (selection.isCollapsed || !this.element.contains(selection.anchorNode)) return null;
    const { startContainer, startOffset, endContainer, endOffset } = selection.getRangeAt(0);
    return this.#trimmed(this.#offsetOf(startContainer, startOffset), this.#offsetOf(endContainer, endOffset));
  }

  sentenceAt(x, y) {
    const isThere = (box) => box.left <= x && x <= box.right && Math.abs(y - box.top - box.height / 2) < box.height;
    const distance = (box) => Math.abs(y - box.top - box.height / 2);
    const boxes = this.#piecesOf("sentence").flatMap((sentence) =>
      [...this.#rangeOf(sentence).getClientRects()].filter(isThere).map((box) => ({ sentence, box })),
    );
    return boxes.sort((one, other) => distance(one.box) - distance(other.box))[0]?.sentence;
  }

  // The sentence or word after or before a passage.
  beside(passage, unit, isForward) {
    const pieces = this.#piecesOf(unit);
    if (!passage) return this.#firstInView(pieces);
    if (isForward) return pieces.find(([start]) => start >= passage[1]);
    return pieces.findLast(([, end]) => end <= passage[0]);
  }

  // The passage, longer or shorter by a sentence or a word.
  resized(passage, unit, isForward) {
    if (!passage) return this.beside(passage, unit, isForward);
    const ends = this.#piecesOf(unit).map(([, end]) => end).filter((end) => end > passage[0]);
    const end = isForward ? ends.find((one) => one > passage[1]) : ends.findLast((one) => one < passage[1]);
    return end && [passage[0], end];
  }

  firstOf(passage, unit) {
    if (!passage) return this.#firstInView(this.#piecesOf(unit));
    return this.#piecesOf(unit).find(([, end]) => end > passage[0]);
  }

  // The first words that begin with what is typed.
  find(typed) {
    const pattern = typed.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+");
    const words = this.#piecesOf("word");
    const found = [...this.text.matchAll(new RegExp(pattern, "giu"))];
    const starts = new Set(words.map(([start]) => start));
    const match = found.find(({ index }) => starts.has(index)) ?? found[0];
    if (!match) return null;
    const end = match.index + match[0].length;
    return [match.index, words.find((word) => word[0] < end && end < word[1])?.[1] ?? end];
  }

  // Highlights leave the text's nodes alone, so a selection that is still being made is not disturbed.
  draw(name, passages) {
    CSS.highlights?.set(name, new Highlight(...passages.map((passage) => this.#rangeOf(passage))));
  }

  reveal(passage) {
    const { top, bottom } = this.#rangeOf(passage).getBoundingClientRect();
    if (top < 0 || bottom > innerHeight) scrollBy(0, Math.min(top, (top + bottom - innerHeight) / 2));
  }

  #firstInView(pieces) {
    return pieces.find((piece) => this.#rangeOf(piece).getBoundingClientRect().top >= 0) ?? pieces[0];
  }

  #piecesOf(unit) {
    this.#pieces[unit] ??= [...new Intl.Segmenter(undefined, { granularity: unit }).segment(this.text)]
      .filter(({ isWordLike }) => isWordLike !== false)
      .map(({ index, segment }) => this.#trimmed(index, index + segment.length))
      .filter(Boolean);
    return this.#pieces[unit];
  }

  #trimmed(start, end) {
    const words = this.text.slice(start, end);
    const first = end - words.trimStart().length;
    return words.trim() ? [first, first + words.trim().length] : null;
  }

  #offsetOf(node, offset) {
    const before = new Range();
    before.setStart(this.element, 0);
    before.setEnd(node, offset);
    const last = this.#lines.findLast(({ line }) => before.isPointInRange(line, 0));
    if (!last) return 0;
    before.setStart(last.line, 0);
    return Math.min(last.start + before.toString().length, last.end);
  }

  #rangeOf([start, end]) {
    const range = new Range();
    range.setStart(...this.#pointAt(start));
    range.setEnd(...this.#pointAt(end));
    return range;
  }

  #pointAt(offset) {
    const { line, start } = this.#lines.findLast((found) => found.start <= offset);
    let rest = offset - start;
    // The parser cuts a very long text into several nodes.
    for (const node of line.childNodes) {
      if (rest <= node.length) return [node, rest];
      rest -= node.length;
    }
    return [line, line.childNodes.length];
  }
}
