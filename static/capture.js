// Shows a captured page. Its links have no address of their own: this follows those whose target is in the archive.

import { showPage } from "./frame/frame.js";

const view = JSON.parse(document.getElementById("view").textContent);
const status = document.getElementById("link-status");
const { document: page, links } = await showPage(document.querySelector("iframe"), view);

// What a style sheet loads is known only to the browser. For anything that it lacks, the archive answers with nothing.
new page.defaultView.PerformanceObserver((list) => {
  const isMissing = ({ name, decodedBodySize }) => !decodedBodySize && name.includes("/archived/");
  if (list.getEntries().some(isMissing)) document.getElementById("missing").hidden = false;
}).observe({ type: "resource", buffered: true });

function placeInPage(address) {
  const [target, fragment] = address.split("#");
  if (target !== view.base.split("#")[0] || fragment === undefined) return null;
  // As in a browser: by its id or an anchor's name, as written or decoded, and else the top.
  const named = (name) =>
    page.getElementById(name) ?? page.querySelector(`[data-fieldmark-name="${CSS.escape(name)}"]`);
  const decoded = new URLSearchParams(`=${fragment}`).get("");
  return named(fragment) ?? named(decoded) ?? page.documentElement;
}

function follow(event) {
  const address = links.get(event.target.closest("[data-fieldmark-link]"));
  if (!address) return;
  const [place, target] = [placeInPage(address), view.targets[address]];
  if (place) place.scrollIntoView();
  else if (!target) status.textContent = `The archive has no capture of ${address}`;
  else if (event.ctrlKey || event.metaKey) window.open(target);
  else location.assign(target);
}

for (const [anchor, address] of links) {
  const isHeld = address in view.targets;
  Object.assign(anchor, { tabIndex: 0, role: "link", title: isHeld ? address : `Not in the archive: ${address}` });
  for (const element of [anchor, ...anchor.querySelectorAll("*")]) {
    element.style.setProperty("cursor", isHeld ? "pointer" : "not-allowed", "important");
  }
}
page.addEventListener("click", follow);
page.addEventListener("keydown", (event) => event.key === "Enter" && follow(event));
