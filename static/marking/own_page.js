// Records' own pages: which link leads there, and the way to mark on one.

import { openBuiltLink } from "./built_link.js";
import { byId, el, redraw } from "./dom.js";
import { isData, send, store } from "./store.js";
import { isWebAddress, openDetail } from "./verdict.js";

export function drawOwnPage() {
  if (store.sample.is_detail) return;
  const link = store.state.rows.find((row) => row.text && isWebAddress(row.link))?.link;
  const open =
    link &&
    el("button", { "data-key": "detail", onclick: () => openDetail(link) }, "Mark more fields on a record's own page");
  const canBuild = isData || store.state.columns.length > 0;
  const build =
    canBuild && el("button", { "data-key": "build", onclick: openBuiltLink }, "Build an address from a value…");
  redraw(byId("detail"), linkChoice(), open, build);
}

function linkChoice() {
  const { fields, columns, own_page: chosen } = store.state;
  const names = fields.filter(({ name, type }) => type === "link" && columns.includes(name)).map(({ name }) => name);
  if (!names.length) return null;
  const options = names.map((name) => el("option", { value: name, selected: name === chosen }, name));
  const choose = ({ target }) => send({ action: "own_page", field: target.value });
  return el(
    "label",
    {},
    "A record's own page is ",
    el(
      "select",
      { "data-key": "own page", onchange: choose },
      el("option", { value: "" }, "the row's own link"),
      options,
    ),
  );
}
