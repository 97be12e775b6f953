// What became of a row, and the buttons with which a person answers.

import { byId, el } from "./dom.js";
import { BY_FIELDMARK, BY_YOU } from "./marked_rows.js";
import { acceptRow, addMarks, clearRow, dismissRow } from "./marks.js";
import { send, store } from "./store.js";

const STATES = { marked: BY_YOU, read: "Read", open: "" };

export const smallButton = (key, label, onclick) => el("button", { class: "small", "data-key": key, onclick }, label);

export function verdictOn(row) {
  const { state, reason, guesses, offers, link, unknown, skipped, is_suggested: isSuggested } = store.state.rows[row];
  if (state === "dismissed") return verdictOnDismissed(row);
  const isMarked = state === "marked";
  const label = isSuggested ? BY_FIELDMARK : STATES[state];
  return [
    el(
      "span",
      {},
      state === "held" ? `Not read. ${reason}` : label,
      Boolean(skipped) && `, and left out by a rule. ${skipped}`,
      unknown.length > 0 && `; no ${unknown.join(" or ")} was found. Mark it if the row has one.`,
    ),
    unknown.length > 0 &&
      smallButton("complete", `It has no ${unknown.join(" or ")}`, () => addMarks(row, [], { is_complete: true })),
    guesses.length > 0 && state === "held" && smallButton("accept", "The guess is right", () => acceptRow(row)),
    isSuggested && smallButton("accept", "It is right", () => addMarks(row, [])),
    !isSuggested &&
      guesses.length === 0 &&
      offers.length > 1 &&
      smallButton("accept", "Take all suggestions", () => acceptRow(row)),
    isMarked &&
      isWebAddress(link) &&
      !store.sample.is_detail &&
      smallButton("detail", "Mark more on its own page", () => openDetail(link)),
    isMarked && !isSuggested && smallButton("answer", "Clear marks", () => clearRow(row)),
    (!isMarked || isSuggested) &&
      !store.sample.is_detail &&
      smallButton("answer", "Not a record", () => dismissRow(row)),
  ];
}

function verdictOnDismissed(row) {
  const { reason, way_back: wayBack } = store.state.dismissed.find((dismissed) => dismissed.row === row);
  const isOwnAnswer = wayBack?.action === "clear";
  return [
    el("span", {}, isOwnAnswer ? "Not a record" : `Left out. ${reason}`),
    wayBack && smallButton("answer", "It is a record", () => send(wayBack)),
  ];
}

export const isWebAddress = (link) => /^https?:\/\//i.test(link ?? "");

export function openDetail(link) {
  byId("open-detail").elements.link.value = link;
  byId("open-detail").requestSubmit();
}
