// The list of rules under the result, the rows that they leave out, and the offer to look for a status.

import { plainTable } from "./cells.js";
import { byId, el, plural, redraw } from "./dom.js";
import { openRuleMenu } from "./rule_menu.js";
import { send, store } from "./store.js";

const COUNTING = "Counting rows…";
const MOST_SKIPPED = 100;

const findStatus = () => send({ action: "add_rule", rule: { find: "status" } });
let isOfferDeclined = false;

export function drawRules() {
  const { rules, rule_fields: fields, status_offer: offer } = store.state;
  const isProposed = Boolean(offer) && Object.keys(offer).length > 0 && !isOfferDeclined;
  byId("rules").hidden = !fields.length && !rules.length;
  redraw(byId("rule-list"), rules.map(ruleItem));
  redraw(byId("status-offer"), isProposed && proposal(offer));
  redraw(
    byId("rule-actions"),
    fields.length > 0 &&
      el("button", { "data-key": "add", onclick: ({ target }) => openRuleMenu(target, fields[0], "") }, "Add a rule…"),
    offer &&
      !isProposed &&
      el("button", { "data-key": "status", onclick: findStatus }, "Notice cancelled and sold out"),
  );
  drawSkipped();
}

function proposal(offer) {
  const counts = Object.entries(offer).map(
    ([status, count]) => `${plural(count, "row")} ${count === 1 ? "seems" : "seem"} ${status}`,
  );
  const decline = () => {
    isOfferDeclined = true;
    drawRules();
  };
  return el(
    "div",
    { class: "notice actions" },
    el(
      "span",
      {},
      `${counts.join(", and ")}. A status field would say so, now and later, and keep it out of the title.`,
    ),
    el("button", { "data-key": "accept", onclick: findStatus }, "Add a status"),
    el("button", { "data-key": "decline", onclick: decline }, "Not now"),
  );
}

function ruleItem({ rule, sentence, touched, problem }, number, all) {
  const button = (sign, label, change, isDisabled) =>
    el(
      "button",
      {
        "data-key": `${sign} ${sentence}`,
        "aria-label": `${label}: ${sentence}`,
        title: label,
        disabled: isDisabled,
        onclick: () => send({ rule, ...change }),
      },
      sign,
    );
  return el(
    "li",
    {},
    el(
      "div",
      {},
      el("bdi", {}, sentence),
      el("small", { class: problem ? "reason" : null }, problem || effect(rule, touched)),
    ),
    all.length > 1 && button("↑", "Apply earlier", { action: "move_rule", to: number - 1 }, number === 0),
    all.length > 1 && button("↓", "Apply later", { action: "move_rule", to: number + 1 }, number === all.length - 1),
    button("✕", "Remove the rule", { action: "remove_rule" }, false),
  );
}

function effect(rule, touched) {
  if (store.state.is_partial) return COUNTING;
  if (touched === null) return "Its field is not on this page. A test run shows what it does.";
  if (!touched) return "Touches no record here";
  return `${"then" in rule ? "Leaves out" : "Changes"} ${plural(touched, "record")}`;
}

function drawSkipped() {
  byId("skipped").inert = store.state.is_partial;
  if (store.state.is_partial) return (byId("skipped").firstElementChild.textContent = COUNTING);
  const { columns, rows, unplaced, described } = store.state;
  const skipped = (described ?? [...rows, ...unplaced]).filter((row) => row.skipped);
  byId("skipped").hidden = !skipped.length;
  byId("skipped").firstElementChild.textContent = `${plural(skipped.length, "row")} left out by rules`;
  const byRule = Map.groupBy(skipped, (row) => row.skipped);
  const more = ({ length }) => length > MOST_SKIPPED && el("p", { class: "hint" }, `And ${length - MOST_SKIPPED} more`);
  const sections = [...byRule].flatMap(([sentence, ofRule]) => [
    el("p", { class: "hint", dir: "auto" }, sentence),
    plainTable(columns, ofRule.slice(0, MOST_SKIPPED)),
    more(ofRule),
  ]);
  redraw(byId("skipped-rows"), sections);
}
