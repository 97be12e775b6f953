// Choosing a section by its link, or a part of the front page by a story in it.

import { showPage } from "./frame/frame.js";

const view = JSON.parse(document.getElementById("view").textContent);
const { document: page, links } = await showPage(document.querySelector("iframe"), view);
const { section, links: part, wider } = document.getElementById("pointing").elements;
const LEAST_LINKS = 3;
const LONGEST_NAME = 24;
let outlined = null;

const addressesIn = (element) =>
  new Set([...links].filter(([anchor]) => element.contains(anchor)).map(([, address]) => address));

// The smallest part around an element that has so many addresses.
function outline(element, least) {
  while (element !== page.body && addressesIn(element).size < least) element = element.parentElement;
  outlined?.style.removeProperty("outline");
  outlined = element;
  outlined.style.setProperty("outline", "3px solid #1d5fc2", "important");
  const addresses = [...addressesIn(outlined)];
  Object.assign(part, { value: addresses.join("\n"), hidden: !addresses.length });
  wider.hidden = outlined === page.body;
  document.getElementById("count").textContent =
    `The outlined part has ${addresses.length} link${addresses.length === 1 ? "" : "s"}.`;
}

function choose(target) {
  if (!page.body.contains(target)) return;
  const anchor = target.closest("[data-fieldmark-link]");
  // A headline names no section.
  section.hidden = !anchor || anchor.textContent.trim().length > LONGEST_NAME;
  section.value = links.get(anchor) ?? "";
  section.textContent = `Only the section “${anchor?.textContent.trim()}”`;
  outline(target, LEAST_LINKS);
}

for (const anchor of links.keys()) anchor.tabIndex = 0;
page.addEventListener("click", ({ target }) => choose(target));
page.addEventListener("keydown", ({ key, target }) => key === "Enter" && (choose(target), part.focus()));
wider.addEventListener("click", () => outline(outlined, addressesIn(outlined).size + 1));
