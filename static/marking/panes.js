// How the table and the source share the window: by a divider that can be moved, or on a phone by taking turns.

import { byId } from "./dom.js";

// The table's share of the height, in percent.
const USUAL_SHARE = 42;
const LEAST_SHARE = 10;
const MOST_SHARE = 90;
const KEY_STEP = 5;
const STORED = "marking-table-share";

const panes = byId("panes");
const divider = byId("divider");
const switches = [...document.querySelectorAll("[data-shows-pane]")];
let share = USUAL_SHARE;

export function setUpPanes(first) {
  setShare(Number(localStorage.getItem(STORED)) || USUAL_SHARE);
  showPane(first);
  for (const button of switches) button.addEventListener("click", () => showPane(button.dataset.showsPane));
  divider.addEventListener("pointerdown", (event) => divider.setPointerCapture(event.pointerId));
  divider.addEventListener("pointermove", (event) => {
    if (!divider.hasPointerCapture(event.pointerId)) return;
    const { top, height } = panes.getBoundingClientRect();
    setShare((100 * (event.clientY - top - divider.offsetHeight / 2)) / height);
  });
  divider.addEventListener("dblclick", () => setShare(USUAL_SHARE));
  divider.addEventListener("keydown", (event) => {
    const wanted = {
      ArrowUp: share - KEY_STEP,
      ArrowDown: share + KEY_STEP,
      Home: LEAST_SHARE,
      End: MOST_SHARE,
      Enter: USUAL_SHARE,
    }[event.key];
    if (wanted === undefined) return;
    event.preventDefault();
    setShare(wanted);
  });
}

function setShare(wanted) {
  share = Math.min(MOST_SHARE, Math.max(LEAST_SHARE, wanted));
  panes.style.setProperty("--table-share", `${share}%`);
  divider.ariaValueNow = Math.round(share);
  localStorage.setItem(STORED, share);
}

// One of "table", "source" and "options". A wide window shows all three anyway.
export function showPane(name) {
  panes.dataset.shown = name;
  for (const button of switches) button.ariaPressed = button.dataset.showsPane === name;
}
