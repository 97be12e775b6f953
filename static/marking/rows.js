// The list of rows: first those being worked on and the one to mark next, then the rest in groups that look alike.

import { DataRowView } from "./data_row.js";
import { byId, el, plural } from "./dom.js";
import { RowView } from "./row.js";
import { isData, store } from "./store.js";

const GESTURE = matchMedia("(pointer: coarse)").matches ? "Tap the first and the last word of" : "Drag over";

const ROWS_AT_ONCE = 20;
const HOW = `${GESTURE} a piece of text, such as the date, and choose its field. Do that for each field in the row.`;
const HOW_IN_DATA = "Click a value to make it a field, or drag over a piece of one.";

const views = store.sample.rows.map((_, number) => (isData ? new DataRowView(number, findIn) : new RowView(number)));
// Rows of data are tall, and all alike.
let mostShown = isData ? ROWS_AT_ONCE : Infinity;
const moreButton = el("button", { id: "more-rows", onclick: () => showRows(mostShown + ROWS_AT_ONCE) }, "Show more rows");
const asked = new URLSearchParams(location.search).get("row");
// Rows stay on top once they have been worked on there, so that nothing moves from under the pointer.
const onTop = views[asked] ? [Number(asked)] : [];
const notes = new Map();
let advised = null;

export function draw(change) {
  if (change?.row === advised && advised !== null) onTop.push(advised);
  const anchor = views[change?.row]?.element;
  const before = anchor?.getBoundingClientRect().top;
  const { next } = store.state;
  advised = views[next] && !onTop.includes(next) && (isStarted() || !onTop.length) ? next : null;
  const isOnTop = ({ number }) => number === advised || onTop.includes(number);
  const shown = views.filter((view) => view.number < mostShown || isOnTop(view));
  shown.forEach((view) => view.draw(isOnTop(view)));
  arrange(byId("rows"), [...topSection(), ...groupSections(), ...(shown.length < views.length ? [moreButton] : [])]);
  shown.forEach((view) => view.revealMarks());
  if (anchor) byId("source").scrollBy(0, anchor.getBoundingClientRect().top - before);
}

function showRows(count) {
  mostShown = Math.max(mostShown, count);
  draw();
}

function findIn(row, words) {
  goTo(row);
  views[row].findValue(words);
}

export function goTo(row) {
  showRows(row + 1);
  views[row].element.scrollIntoView({ block: "center" });
  views[row].parts[0]?.surface.focus({ preventScroll: true });
}

const isStarted = () => store.state.rows.some((row) => row.state === "marked");
const wasStarted = isStarted();

function note(key, tag, text) {
  if (!notes.has(key)) notes.set(key, el(tag, { class: tag === "p" && "hint" }));
  return Object.assign(notes.get(key), { textContent: text });
}

function topSection() {
  const top = onTop.map((number) => views[number].element);
  const how = note("how", "p", isData ? HOW_IN_DATA : HOW);
  const opening = [note("top", "h2", topTitle()), how];
  if (advised === null) return top.length ? [...opening, ...top] : [];
  if (!top.length) return [...opening, views[advised].element];
  return [...opening, ...top, note("next", "h2", isStarted() ? "When that is done, mark this row: it helps most" : "Or with this one"), views[advised].element];
}

function topTitle() {
  if (asked) return "Mark this row";
  const hasBegun = wasStarted || (store.state.can_undo && !onTop.length);
  return hasBegun ? "Mark this row next" : "Start with this row";
}

function groupTitle(group, count) {
  if (group === store.sample.others) return plural(count, "other row");
  return count > 1 ? `${count} rows that look alike` : "1 row like one above";
}

function groupSections() {
  const { groups, others } = store.sample;
  return [...groups, others].flatMap((group, index) => {
    const rest = group.filter((number) => number !== advised && !onTop.includes(number));
    const title = groupTitle(group, rest.length);
    return rest.length ? [note(index, "h2", title), ...rest.filter((number) => number < mostShown).map((number) => views[number].element)] : [];
  });
}

// Moves as little as it can, since a moved element loses the focus.
function arrange(list, wanted) {
  const focused = wanted.find((element) => element.contains(document.activeElement));
  for (const child of [...list.children]) if (!wanted.includes(child)) child.remove();
  let following = null;
  for (const element of wanted.toReversed()) {
    if (element === focused) {
      while (element.nextSibling !== following) list.prepend(element.nextSibling);
    } else if (!element.parentNode || element.nextSibling !== following) {
      list.insertBefore(element, following);
    }
    following = element;
  }
}
