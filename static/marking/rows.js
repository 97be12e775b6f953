// The list of rows: first those being worked on and the one to mark next, then the marked ones, then the rest in groups
// that look alike.

import { DataRowView } from "./data_row.js";
import { byId, el, plural } from "./dom.js";
import { BY_FIELDMARK, BY_YOU, MarkedRows, markedRows } from "./marked_rows.js";
import { RowView } from "./row.js";
import { onSelect, selection } from "./selection.js";
import { isData, store } from "./store.js";

const GESTURE = matchMedia("(pointer: coarse)").matches ? "Tap the first and the last word of" : "Drag over";

const ROWS_AT_ONCE = 20;
const HOW = `${GESTURE} a piece of text, such as the date, and choose its field. Do that for each field in the row.`;
const HOW_IN_DATA = "Click a value to make it a field, or drag over a piece of one.";

const views = store.sample.rows.map((_, number) => (isData ? new DataRowView(number, findIn) : new RowView(number)));
// Rows of data are tall, and all alike.
let mostShown = isData ? ROWS_AT_ONCE : Infinity;
const moreButton = el(
  "button",
  { id: "more-rows", onclick: () => showRows(mostShown + ROWS_AT_ONCE) },
  "Show more rows",
);
const asked = new URLSearchParams(location.search).get("row");
// Rows stay on top once they have been worked on there, so that nothing moves from under the pointer.
const onTop = views[asked] ? [Number(asked)] : [];
// The marked rows that stand together. For the same reason, a row joins them only on opening or by a suggestion.
const gathered = new Set(markedRows());
const notes = new Map();
const stepper = new MarkedRows(show);
let advised = null;
// The row that the person is at.
let current = null;

byId("rows").before(stepper.element);
onSelect(() => selection && stepper.draw((current = selection.surface.row)));

export function draw(change) {
  if (change?.row === advised && advised !== null) onTop.push(advised);
  const anchor = views[change?.row]?.element;
  const before = anchor?.getBoundingClientRect().top;
  const { next } = store.state;
  advised = views[next] && !onTop.includes(next) && (isStarted() || !onTop.length) ? next : null;
  gather(change);
  const [firstGathered] = gathered;
  const shown = views.filter(({ number }) => number < mostShown || isAbove(number));
  shown.forEach((view) => view.draw(isOnTop(view.number) || view.number === firstGathered));
  stepper.draw(current);
  arrange(byId("rows"), [
    ...topSection(),
    ...markedSections(),
    ...groupSections(),
    ...(shown.length < views.length ? [moreButton] : []),
  ]);
  shown.forEach((view) => view.revealMarks());
  if (anchor) byId("source").scrollBy(0, anchor.getBoundingClientRect().top - before);
}

const isOnTop = (row) => row === advised || onTop.includes(row);
const isAbove = (row) => isOnTop(row) || gathered.has(row);

const headingOf = (row) => (store.state.rows[row].is_suggested ? BY_FIELDMARK : BY_YOU);

function gather(change) {
  for (const [row, { state, is_suggested: isSuggested }] of store.state.rows.entries()) {
    if (isSuggested) gathered.add(row);
    // One whose marks the person has just cleared is still being worked on.
    else if (state !== "marked" && gathered.delete(row) && row === change?.row) onTop.push(row);
  }
}

function showRows(count) {
  mostShown = Math.max(mostShown, count);
  draw();
}

function findIn(row, words) {
  goTo(row);
  views[row].findValue(words);
}

// With a field it only shows that, and the focus stays where it is.
export function goTo(row, field) {
  show(row, field);
  if (!field) views[row].parts[0]?.surface.focus({ preventScroll: true });
}

function show(row, field) {
  current = row;
  showRows(isAbove(row) ? 0 : row + 1);
  views[row].show(field);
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
  return [
    ...opening,
    ...top,
    note("next", "h2", isStarted() ? "When that is done, mark this row: it helps most" : "Or with this one"),
    views[advised].element,
  ];
}

function markedSections() {
  const rows = [...gathered].filter((row) => !isOnTop(row));
  return [BY_YOU, BY_FIELDMARK].flatMap((title) => {
    const under = rows.filter((row) => headingOf(row) === title);
    return under.length ? [note(title, "h2", title), ...under.map((row) => views[row].element)] : [];
  });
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
    const rest = group.filter((number) => !isAbove(number));
    const title = groupTitle(group, rest.length);
    return rest.length
      ? [
          note(index, "h2", title),
          ...rest.filter((number) => number < mostShown).map((number) => views[number].element),
        ]
      : [];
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
