// The small menu at the selection.

import { setUpAttributeMenu, suitsSelection } from "./attribute_menu.js";
import { byId, el, redraw } from "./dom.js";
import { setUpListMenu } from "./lists.js";
import { rowAt } from "./marks.js";
import { assign, exact, nudge, onSelect, removeSelected, selection, setExact } from "./selection.js";
import { colourOf, fieldNamed, store } from "./store.js";

const menu = byId("menu");
const newField = byId("menu-new");
const PIECED_TYPES = ["date", "datetime"];

export function setUpMenu() {
  setUpAttributeMenu();
  setUpListMenu(suitsSelection);
  onSelect(draw);
  addEventListener("resize", () => selection && place());
  byId("source").addEventListener("scroll", () => selection && !isPanel() && place());
  byId("menu-hidden").addEventListener("toggle", () => selection && place());
  byId("menu-remove").addEventListener("click", removeSelected);
  byId("menu-exact").addEventListener("change", ({ target }) => setExact(target.checked));
  for (const button of menu.querySelectorAll("[data-nudge]")) {
    const [edge, direction] = button.dataset.nudge.split(" ");
    button.addEventListener("click", () => nudge(edge, Number(direction)));
  }
  byId("menu-other").addEventListener("click", () => {
    showNewField(true);
    newField.elements.field.focus();
  });
  newField.addEventListener("submit", (event) => {
    event.preventDefault();
    const name = newField.elements.field.value.trim();
    // "Date" typed by hand means the date that is on offer.
    const isMeant = (other) => other.toLowerCase() === name.toLowerCase();
    const known = store.state.fields.find((field) => isMeant(field.name));
    const many = newField.elements.many.checked;
    if (known) return assign(known.name, { many });
    // Crawlers that agree on a field's name and type share its column in a tag's export.
    const elsewhere = [...byId("known-fields").options].find((option) => isMeant(option.value));
    const type = newField.elements.type.value;
    assign(elsewhere?.value ?? name, { type: (type === "automatic" && elsewhere?.dataset.type) || type, many });
  });
}

function showNewField(isShown) {
  newField.hidden = !isShown;
  byId("menu-other").hidden = isShown;
  if (!isShown) newField.reset();
}

function draw() {
  menu.hidden = !selection;
  if (!selection) return showNewField(false);
  redraw(
    byId("menu-fields"),
    store.state.fields.map((field, index) => !field.built_from && suitsSelection(field) && fieldButton(field, index)),
  );
  redraw(byId("menu-pieces"), selection.mark || selection.value ? [] : piecedFields().map(pieceButton));
  byId("menu-remove").hidden = !selection.mark;
  byId("menu-exact").checked = exact;
  place();
}

function fieldButton({ name, many }, index) {
  const attributes = {
    class: colourOf(name),
    "data-key": name,
    "aria-pressed": String(selection.mark?.field === name),
  };
  const key = index < 9 && el("kbd", { "aria-hidden": "true" }, String(index + 1));
  return el(
    "button",
    { ...attributes, onclick: () => assign(name) },
    key,
    el("bdi", {}, name),
    many && el("small", { "aria-hidden": "true", title: "A list: this adds an item" }, " +"),
  );
}

// A date whose day and month stand apart is put together from several marks. A month's heading lies in no row.
function piecedFields() {
  const { rows } = store.state;
  const row = rows[rowAt(selection.surface, selection.start)];
  const marks = row ? [...row.marks, ...row.guesses] : rows.flatMap((other) => other.marks);
  const names = new Set(marks.map((mark) => mark.field));
  return [...names].filter((name) => PIECED_TYPES.includes(fieldNamed(name)?.type) && !fieldNamed(name).many);
}

const pieceButton = (name) =>
  el(
    "button",
    { class: "small", "data-key": name, onclick: () => assign(name, { piece: true }) },
    `Add to the ${name} as another piece`,
  );

const isPanel = () => getComputedStyle(menu).position === "fixed";

function place() {
  const { surface, start, end, node } = selection;
  const box = surface.boxOf(node ?? surface.rangeOf(start, end));
  if (isPanel()) {
    // As a panel at the foot of a phone's screen, it must hide neither the selection nor the lines that it may extend to.
    const scroller = surface.frame?.contentWindow ?? byId("source");
    return scroller.scrollBy(0, Math.max(0, box.bottom + 100 - menu.getBoundingClientRect().top));
  }
  const fitsBelow = box.bottom + menu.offsetHeight + 16 < innerHeight;
  menu.style.top = `${scrollY + (fitsBelow ? box.bottom + 10 : Math.max(0, box.top - menu.offsetHeight - 10))}px`;
  menu.style.left = `${scrollX + Math.max(8, Math.min(box.left, document.documentElement.clientWidth - menu.offsetWidth - 8))}px`;
}
