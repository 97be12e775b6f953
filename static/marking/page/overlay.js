// Marks and rows, drawn over the frame rather than into it, so that the page's own styles cannot get at them.
// Only what is in view is measured and drawn.

import { byId, el } from "../dom.js";
import { stretchesWithin } from "../marks.js";
import { fieldNamed, store } from "../store.js";
import { classOf, lookOf } from "../stretches.js";
import { toPoints, toUnits } from "../text.js";
import { drawKey, nameInKey, placeTags } from "./tags.js";

// In pixels. An outline stays close above and below, where the next row's text may be.
const ROW_MARGIN = [5, 1];
const TEXT_MARGIN = [1, 0];
const VALUE_MARGIN = [2, 1];

let drawn = [];

// `focused` is the row that the person is at, and `lit` a field of it that they asked to see.
export function drawOverlay(surface, elements, focused, lit) {
  const { clientWidth, clientHeight } = surface.frame;
  const frame = new DOMRect(0, 0, Math.min(clientWidth, surface.element.clientWidth), clientHeight);
  const isInView = ({ box }) => box.height > 0 && box.bottom > 0 && box.top < frame.height;
  const inView = surface.stretchesInView();
  const rows = rowsWithin(surface, inView);

  const outlines = outlinesOf(surface, rows).filter(isInView);
  const values = elements.boxes(rows).filter(isInView);
  const stretches = inView
    .flatMap(([from, to]) => stretchesWithin(surface, from, to))
    .filter(({ start }, index, all) => start !== all[index - 1]?.start);
  const texts = stretches.flatMap((stretch, index) => linesOf(surface, stretch, stretches[index - 1])).filter(isInView);
  drawn = [...texts, ...values].filter(({ field }) => field);
  const named = drawn.filter(({ isNamed }) => isNamed);
  const tags = placeTags(named, named.length ? inView.flatMap(([from, to]) => surface.boxesOf(from, to)) : [], frame);

  const classes = (one) => `${classOf(one)}${one.row === focused && one.field === lit ? " lit" : ""}`;
  byId("overlay").replaceChildren(
    ...outlines.map(({ box, look, row }) =>
      boxAt(box, ROW_MARGIN, { class: `outline ${look}${row === focused ? " focused" : ""}` }),
    ),
    ...values.map((one) =>
      boxAt(one.box, VALUE_MARGIN, {
        class: `${classes(one)} of-value${one.isBlock ? " block" : ""}`,
        "data-field": one.field,
      }),
    ),
    ...texts.map((one) =>
      boxAt(one.box, TEXT_MARGIN, {
        class: classes(one),
        "data-field": one.isNamed && one.field,
        "data-name": !one.isNamed && one.field,
        "data-text": one.text,
      }),
    ),
    ...tags.map((tag) =>
      boxAt(
        tag.box,
        [0, 0],
        { class: `field-tag ${classOf(tag).replace(tag.kind, `of-${tag.kind}`)}`, "data-name": tag.field },
        tag.label,
      ),
    ),
  );
  const marked = new Set(store.state.rows.flatMap(({ marks }) => marks).map(({ field }) => field));
  drawKey(
    store.state.fields.map(({ name }) => name).filter((name) => marked.has(name)),
    named,
    frame,
  );
}

export function pointAt({ clientX: x, clientY: y }) {
  nameInKey(drawn.find(({ box }) => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom)?.field);
}

function rowsWithin({ text }, stretches) {
  const { rows } = store.state;
  const inPoints = stretches.map((stretch) => stretch.map((index) => toPoints(text, index)));
  const isWithin = ([start, end]) => inPoints.some(([from, to]) => start <= to && from <= end);
  return [...rows.keys()].filter((row) => isWithin(rows[row].place));
}

function outlinesOf(surface, rows) {
  const boxOf = (place) =>
    surface.rangeOf(...place.map((point) => toUnits(surface.text, point))).getBoundingClientRect();
  if (store.sample.is_detail) return [];
  if (store.state.outline.length) {
    return store.state.outline.map((place, row) => ({ row, look: "likely", box: boxOf(place) }));
  }
  return rows.map((row) => ({ row, look: lookOf(store.state.rows[row]), box: boxOf(store.state.rows[row].place) }));
}

// A box for each line of a stretch. The first is named, unless it only follows another item of its list.
function linesOf(surface, { kind, mark: { field }, row, start, end }, before) {
  const followsItem = before?.row === row && before.mark.field === field && Boolean(fieldNamed(field)?.many);
  return joined(surface.boxesOf(start, end)).map((box, line) => ({
    kind,
    field,
    row,
    box,
    isNamed: !line && !followsItem,
    text: !line && surface.text.slice(start, end),
  }));
}

// Joins the boxes that lie side by side.
function joined(boxes) {
  const lines = [];
  for (const box of boxes) {
    const last = lines.at(-1);
    if (last && Math.abs(last.top - box.top) < box.height / 2 && Math.abs(box.left - last.right) < 12) {
      last.width = box.right - last.left;
    } else lines.push(DOMRect.fromRect(box));
  }
  return lines;
}

function boxAt({ left, top, width, height }, [across, down], attributes, ...content) {
  const box = el("div", attributes, ...content);
  Object.assign(box.style, {
    left: `${left - across}px`,
    top: `${top - down}px`,
    width: `${width + 2 * across}px`,
    height: `${height + 2 * down}px`,
  });
  return box;
}
