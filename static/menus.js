// A menu is a popover of the class "menu". It opens under its button, and the arrow keys move through it.

const GAP = 4;
const MARGIN = 8;
const ITEMS = "a[href], button:enabled";

document.addEventListener("beforetoggle", placeOnceOpen, { capture: true });
document.addEventListener("keydown", moveFocus);
addEventListener("resize", () => document.querySelectorAll(".menu:popover-open").forEach(place));
document.addEventListener("click", ({ target }) => target.closest(ITEMS)?.closest(".menu:popover-open")?.hidePopover());

function placeOnceOpen({ target, newState }) {
  if (newState === "open" && target.matches(".menu")) requestAnimationFrame(() => place(target));
}

function place(menu) {
  const opener = document.querySelector(`[popovertarget="${CSS.escape(menu.id)}"]`);
  if (!opener) return;
  const button = opener.getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = menu;
  const fitsRight = button.left + width + MARGIN <= document.documentElement.clientWidth;
  const fitsBelow = button.bottom + GAP + height + MARGIN <= innerHeight;
  const left = fitsRight ? button.left : button.right - width;
  const top = fitsBelow ? button.bottom + GAP : button.top - GAP - height;
  menu.style.left = `${Math.max(left, MARGIN) + scrollX}px`;
  menu.style.top = `${Math.max(top, MARGIN) + scrollY}px`;
}

function moveFocus(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || event.target.matches("input, select, textarea")) return;
  const menu = document.querySelector(".menu:popover-open");
  if (!menu) return;
  event.preventDefault();
  const items = [...menu.querySelectorAll(ITEMS)].filter((item) => item.checkVisibility());
  const current = items.indexOf(document.activeElement);
  const next = current < 0 && step < 0 ? -1 : (current + step) % items.length;
  items.at(next)?.focus();
}
