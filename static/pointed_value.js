// What a click in a table of records points at: a cell's value, one item of a list, or the words that are selected.

const LONGEST_VALUE = 200;

export function pointedValue(target) {
  const selection = getSelection();
  const selectedIn = selection.isCollapsed ? null : selection.anchorNode.parentElement?.closest("td[data-field]");
  const cell = selectedIn ?? target.closest("td[data-field]");
  if (!cell || target.closest("a, button")) return null;
  const { field, text } = cell.dataset;
  const words = selectedIn ? onOneLine(selection.toString()) : "";
  if (words && words !== onOneLine(text) && onOneLine(text).includes(words)) {
    return { cell, field, text: words, isPart: true };
  }
  const item = target.closest("li") ?? cell.querySelector("li");
  const whole = [...onOneLine(cell.contains(item) ? (item.dataset.text ?? item.firstChild.textContent) : text)];
  return { cell, field, text: whole.slice(0, LONGEST_VALUE).join(""), isPart: whole.length > LONGEST_VALUE };
}

const onOneLine = (text) => text.trim().replace(/\s+/g, " ");
