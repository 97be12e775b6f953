// Whether the list goes on over further pages, and by which link.

import { byId, el, redraw } from "../dom.js";
import { pageLimitInput } from "../further_pages.js";
import { send, store } from "../store.js";

// An icon whose font or image did not come has no size, and could not be clicked.
const ICON_STYLE = `[data-fieldmark-icon] {
  display: inline-block !important; min-width: 24px !important; min-height: 24px !important;
  outline: 2px dashed Highlight !important; outline-offset: -2px !important;
}`;

let isChoosing = false;
let iconStyle = null;

const follow = (address, text) => send({ action: "follow", copy: store.sample.copy, address, text });

export function drawPaging() {
  const { paging } = store.state;
  if (!paging) return;
  const button = (key, label, onclick, kind) => el("button", { "data-key": key, class: kind, onclick }, label);
  const choose = () => setChoosing(!isChoosing);
  // An icon font's own characters mean nothing outside the page.
  const named = /[^\p{Private_Use}\s]/u.test(paging.text) ? `“${paging.text}”` : "the arrow";
  redraw(
    byId("paging"),
    paging.is_on && el("label", {}, `Follows ${named}, for up to `, pageLimitInput(paging.pages), " pages"),
    paging.is_on && button("follow", "Read only this page", () => follow("", ""), "small"),
    !paging.is_on &&
      paging.address &&
      button("follow", `Also read the pages after ${named}`, () => follow(paging.address, paging.text)),
    button(
      "choose",
      isChoosing ? "Now click the link to the next page, or here to cancel" : "Choose the link to the next page",
      choose,
    ),
  );
}

function setChoosing(wanted) {
  isChoosing = wanted;
  iconStyle?.remove();
  if (isChoosing) showIcons(byId("page").querySelector("iframe").contentDocument);
  drawPaging();
}

function showIcons(page) {
  for (const link of page.querySelectorAll("[data-fieldmark-link]")) {
    link.toggleAttribute("data-fieldmark-icon", !link.textContent.trim());
  }
  iconStyle = Object.assign(page.createElement("style"), { textContent: ICON_STYLE });
  page.head.append(iconStyle);
}

// While the link is being chosen, a click on the page means that and nothing else.
export function takeLink({ target }, links) {
  const anchor = isChoosing && target.closest("[data-fieldmark-link]");
  if (!anchor) return isChoosing;
  setChoosing(false);
  follow(links.get(anchor), anchor.textContent);
  return true;
}
