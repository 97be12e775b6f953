// Making a rule by pointing at a value in a table, or at a few words of it.

import { pointedValue } from "../pointed_value.js";
import { byId, el, redraw } from "./dom.js";
import { send, store } from "./store.js";

const MARGIN = 8;
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
const menu = byId("rule-menu");
const form = menu.querySelector("form");
const { field, test, text, wording, target, value } = form.elements;
let opener = null;

export function setUpRuleMenu() {
  for (const region of [byId("result"), byId("skipped-rows")]) {
    // One click on a cell leads to the source, unless it has selected words.
    region.addEventListener("click", ({ target: clicked }) => getSelection().isCollapsed || openRuleAt(clicked));
    region.addEventListener(
      "mousedown",
      (event) => event.detail > 1 && event.target.closest("td") && event.preventDefault(),
    );
    region.addEventListener("dblclick", ({ target: clicked }) => openRuleAt(clicked));
    region.addEventListener("keydown", (event) => moveInTable(region, event));
  }
  form.addEventListener("submit", submit);
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.target.matches("input")) return;
    event.preventDefault();
    const button = form.querySelector("fieldset:not([hidden]) button");
    if (button.matches(".primary")) button.click();
    else button.focus();
  });
  test.addEventListener("change", () => showStep("choose"));
  menu.addEventListener("click", ({ target: clicked }) => clicked.dataset.step && showStep(clicked.dataset.step));
  menu.addEventListener(
    "toggle",
    ({ newState }) => newState === "closed" && opener?.isConnected && opener.focus({ preventScroll: true }),
  );

  // A value that was pointed at among a saved crawler's records.
  const asked = new URLSearchParams(location.hash.slice(1));
  if (asked.has("field") && store.state.rule_fields.includes(asked.get("field"))) {
    history.replaceState(null, "", location.pathname + location.search);
    byId("rules").scrollIntoView({ block: "nearest" });
    openRuleMenu(byId("rules"), asked.get("field"), asked.get("text") ?? "", asked.has("part"));
  }
}

export function openRuleAt(element) {
  const pointed = pointedValue(element);
  if (pointed) openRuleMenu(pointed.cell, pointed.field, pointed.text, pointed.isPart);
}

export function openRuleMenu(anchor, name, given, isPart = false) {
  const options = () => store.state.rule_fields.map((option) => el("option", { value: option }, option));
  form.reset();
  redraw(field, options());
  redraw(byId("rule-targets"), options());
  field.value = name;
  text.value = given;
  test.value = "is";
  if (isPart) test.value = "contains";
  else if (!given && anchor.matches("td")) test.value = "is_empty";
  byId("rule-problem").textContent = "";
  opener = anchor;
  menu.showPopover();
  showStep("choose");
  (given || text.hidden ? form.querySelector("[value=skip]") : field).focus({ preventScroll: true });
}

function showStep(step) {
  text.hidden = test.value.endsWith("_empty");
  text.required = !text.hidden;
  // Only words that are there can be replaced.
  form.querySelector("[data-step=replace]").disabled = !["is", "contains"].includes(test.value);
  for (const group of form.querySelectorAll("fieldset")) group.hidden = group.disabled = group.name !== step;
  if (step === "replace") {
    wording.value = text.value;
    wording.select();
  }
  place();
  if (step !== "choose") form.elements[step].querySelector("input").focus();
}

function place() {
  const box = opener.getBoundingClientRect();
  const fitsBelow = box.bottom + menu.offsetHeight + MARGIN < innerHeight;
  menu.style.top = `${Math.max(MARGIN, fitsBelow ? box.bottom : box.top - menu.offsetHeight)}px`;
  menu.style.left = `${Math.max(MARGIN, Math.min(box.left, document.documentElement.clientWidth - menu.offsetWidth - MARGIN))}px`;
}

async function submit(event) {
  event.preventDefault();
  await send({ action: "add_rule", rule: ruleFor(event.submitter.value) });
  byId("rule-problem").textContent = store.failure;
  if (store.failure) return;
  menu.hidePopover();
  byId("spoken").textContent = "The rule was added.";
  byId("rule-list").lastElementChild?.scrollIntoView({ block: "nearest" });
  if (!opener.isConnected) byId("result").focus({ preventScroll: true });
}

function ruleFor(action) {
  if (action === "replace") {
    return { in: field.value, replace: text.value, with: wording.value, whole: test.value === "is" };
  }
  const asked = text.hidden ? { is_empty: test.value === "is_empty" } : { [test.value]: text.value };
  const condition = { if: field.value, ...asked };
  if (action === "set") return { ...condition, set: { [target.value.trim()]: value.value } };
  return { ...condition, then: action };
}

// A table is one stop for the Tab key. Enter goes into it, the arrow keys move within it, and Enter again points.
function moveInTable(region, event) {
  const cell = event.target.closest("td");
  let next = null;
  if (event.key === "Enter" && event.target === region) next = region.querySelector("td[data-field]");
  else if (event.key === "Enter" && event.target === cell) openRuleAt(cell);
  else if (cell && event.key in ARROWS) {
    const [down, right] = ARROWS[event.key];
    const rows = [...region.querySelectorAll("tbody tr")];
    const cells = [...(rows[rows.indexOf(cell.parentNode) + down]?.cells ?? [])];
    next = cells[Math.min(cell.cellIndex + right, cells.length - 1)];
  } else return;
  event.preventDefault();
  if (next?.matches("td")) next.focus();
}
