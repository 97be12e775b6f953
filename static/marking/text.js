// Stretches of a text, as [start, end] in UTF-16 units. The server counts code points; see toPoints and toUnits.

const graphemes = new Intl.Segmenter(undefined, { granularity: "grapheme" });
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const LETTERS = String.raw`(?:(?![${UNSPACED}])[\p{L}\p{M}\u200c\u200d]|(?<=\p{L})['’](?=\p{L}))+`;
const NUMBER = String.raw`\p{Nd}+(?:[.,:/-]\p{Nd}+)*`;
// A click takes "20:30", "€12" or "B52" whole; a drag may stop between letters and digits.
const WORD = new RegExp(String.raw`\p{Sc}?(?:${LETTERS}|${NUMBER})+[\p{Sc}%]?`, "gu");
const TOKEN = new RegExp(`${LETTERS}|${NUMBER}`, "gu");
const LOOSE_START = /^(?:\s|[-–—|,;:@·•/)\]]+(?=\s))+/u;
const LOOSE_END = /(?:\s|[,;:]|(?<=\s)[-–—|@·•/([]+)$/u;

// Where a text has characters that take two units.
const pairsByText = new Map();
function pairsOf(text) {
  if (!pairsByText.has(text)) {
    pairsByText.set(
      text,
      Array.from(text.matchAll(/[\u{10000}-\u{10ffff}]/gu), (match) => match.index),
    );
  }
  return pairsByText.get(text);
}

export const toPoints = (text, units) => units - countWhile(pairsOf(text), (place) => place < units);
export const toUnits = (text, points) =>
  points + countWhile(pairsOf(text), (place, earlier) => place - earlier < points);

// How many items at the start of a sorted list pass a test.
export function countWhile(items, test) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(items[middle], middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

function graphemeAt(text, index) {
  const { index: start, segment } = graphemes.segment(text).containing(index);
  return [start, start + segment.length];
}

function matchAt(pattern, text, index) {
  const from = text.lastIndexOf(" ", index) + 1;
  for (const match of text.slice(from).matchAll(pattern)) {
    const start = from + match.index;
    if (start > index) break;
    // Widened to whole graphemes, for the sake of keycap emoji and the like.
    if (index < start + match[0].length) return [start, graphemeAt(text, start + match[0].length - 1)[1]];
  }
  return graphemeAt(text, index);
}

export const unitAt = (text, index, exact) => (exact ? graphemeAt(text, index) : matchAt(WORD, text, index));

// The next word or letter that is not white space, going forwards (1) or backwards (-1) from a position.
export function step(text, position, direction, exact) {
  let index = direction > 0 ? position : position - 1;
  while (/\s/.test(text[index] ?? "")) index += direction;
  return index >= 0 && index < text.length ? unitAt(text, index, exact) : null;
}

// What a person meant by a drag: whole words, without the spaces and separators that it brushed.
export function snap(text, [start, end], exact) {
  const dragged = text.slice(start, end);
  let kept = exact ? dragged.trimStart() : dragged.replace(LOOSE_START, "");
  start += dragged.length - kept.length;
  kept = kept.trimEnd();
  while (!exact && LOOSE_END.test(kept.slice(-9))) kept = kept.slice(0, -1);
  if (!kept) return null;
  const widen = exact ? graphemeAt : matchAt.bind(null, TOKEN);
  return [widen(text, start)[0], widen(text, start + kept.length - 1)[1]];
}
