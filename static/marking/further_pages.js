// Whether data goes on over further pages. It has no link to click, so the server tries, and proposes what it finds.

import { byId, el, redraw } from "./dom.js";
import { post, send, store } from "./store.js";

const { furtherPagesUrl } = byId("marking").dataset;
let proposal = null;

const button = (label, onclick, kind) => el("button", { "data-key": "follow", class: kind, onclick }, label);
const readOn = () => send({ action: "read_on", pages: proposal?.pages ?? 1 });

export function pageLimitInput(pages) {
  return el("input", {
    type: "number",
    min: 1,
    max: 200,
    value: pages,
    "data-key": "pages",
    onchange: ({ target }) => send({ action: "pages", pages: target.value }),
  });
}

export function drawFurtherPages() {
  const paging = store.state.data_paging;
  if (!paging) return;
  if (!proposal && !paging.pages) look();
  const region = byId("paging");
  region.classList.toggle("notice", Boolean(!paging.pages && proposal.text));
  if (paging.pages) {
    redraw(
      region,
      el("label", {}, "Reads up to ", pageLimitInput(paging.pages), " pages"),
      button("Read only the first page", () => send({ action: "follow", address: "" }), "small"),
    );
  } else if (proposal.text) {
    redraw(region, el("span", {}, proposal.text), button("Also read the further pages", readOn));
  } else {
    // A list that fits one page today may need two next month.
    redraw(region, button("Also read the further pages, if there are any", readOn, "small"));
  }
}

async function look() {
  proposal = {};
  const response = await post(furtherPagesUrl).catch(() => null);
  if (response?.ok && !response.redirected) proposal = await response.json();
  drawFurtherPages();
}
