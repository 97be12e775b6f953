// Which record a mark belongs to: the server's question when it cannot tell, and the way to change what it decided.

import { byId, el, redraw } from "../dom.js";
import { addMarks, rowAt } from "../marks.js";
import { leave, onSelect, repaint, select, selection } from "../selection.js";
import { send, store } from "../store.js";
import { toUnits } from "../text.js";

// The question takes the place of the menu, at the mark that it is about.
export function showQuestion(surface, ask) {
  const { start, end } = ask.change.marks.at(-1);
  select(surface, [toUnits(surface.text, start), toUnits(surface.text, end)], { ask });
  byId("menu-ask").querySelector("button").focus({ preventScroll: true });
}

let drawn;

function draw() {
  const isAmongOthers = store.state.rows.flatMap((row) => row.marks).length > 1 && !store.sample.is_detail;
  byId("menu-move").hidden = !(selection?.mark && isAmongOthers);
  const ask = selection?.ask;
  if (ask === drawn) return;
  drawn = ask;
  if (!ask) return redraw(byId("menu-ask"));
  const button = (label, answer) => el("button", { onclick: () => sendAgain(ask.change, answer) }, label);
  redraw(
    byId("menu-ask"),
    el("p", {}, ask.question),
    button("Yes, the same record", ask.yes),
    button("No, another one", ask.no),
  );
  // The menu now has another size, and is placed anew.
  repaint();
}

function sendAgain(change, answer) {
  send({ ...change, ...answer });
  leave();
}

function chooseAgain() {
  const { surface, start, mark } = selection;
  addMarks(rowAt(surface, start), [mark], { taken_back: [mark], wants_to_choose: true });
  leave();
}

onSelect(draw);
byId("menu-move").addEventListener("click", chooseAgain);
