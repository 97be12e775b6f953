// Among a saved crawler's records, pointing at a value offers to make a rule of it, which is done on the marking screen.

import { pointedValue } from "./pointed_value.js";

const offer = document.getElementById("rule-offer");

document.addEventListener("click", ({ target }) => {
  if (offer.contains(target)) return;
  const pointed = pointedValue(target);
  offer.hidden = !pointed;
  if (!pointed) return;
  const asked = new URLSearchParams({ field: pointed.field, text: pointed.text });
  if (pointed.isPart) asked.set("part", "");
  // A redirect keeps the part after "#", so it reaches the marking screen.
  offer.action = `${offer.action.split("#")[0]}#${asked}`;
  const box = pointed.cell.getBoundingClientRect();
  offer.style.top = `${box.bottom + scrollY}px`;
  offer.style.left = `${Math.max(0, Math.min(box.left, document.documentElement.clientWidth - offer.offsetWidth)) + scrollX}px`;
});

document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape") offer.hidden = true;
});
