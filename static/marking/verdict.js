// What became of a row, and the buttons with which a person answers.

import { byId, el } from "./dom.js";
import { acceptRow, addMarks, clearRow, dismissRow } from "./marks.js";
import { store } from "./store.js";

const STATES = { marked: "Marked", read: "Read", dismissed: "Not a record", open: "" };

export const plainButton = (key, label, onclick) => el("button", { class: "plain", "data-key": key, onclick }, label);

export function verdictOn(row) {
  const { state, reason, guesses, offers, link, unknown, skipped } = store.state.rows[row];
  const isAnswered = state === "marked" || state === "dismissed";
  return [
    el("span", {}, state === "held" ? `Not read. ${reason}` : STATES[state], Boolean(skipped) && `, and left out by a rule. ${skipped}`, unknown.length > 0 && `; no ${unknown.join(" or ")} was found. Mark it if the row has one.`),
    unknown.length > 0 && plainButton("complete", `It has no ${unknown.join(" or ")}`, () => addMarks(row, [], { is_complete: true })),
    guesses.length > 0 && state === "held" && plainButton("accept", "The guess is right", () => acceptRow(row)),
    guesses.length === 0 && offers.length > 1 && plainButton("accept", "Take all suggestions", () => acceptRow(row)),
    state === "marked" && isWebAddress(link) && !store.sample.is_detail && plainButton("detail", "Mark more on its own page", () => openDetail(link)),
    isAnswered && plainButton("answer", state === "marked" ? "Clear marks" : "It is a record", () => clearRow(row)),
    !isAnswered && !store.sample.is_detail && plainButton("answer", "Not a record", () => dismissRow(row)),
  ];
}

export const isWebAddress = (link) => /^https?:\/\//i.test(link ?? "");

export function openDetail(link) {
  byId("open-detail").elements.link.value = link;
  byId("open-detail").requestSubmit();
}
