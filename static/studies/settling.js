// Settling a story: the readers' passages in its text, and an answer of the owner's own. The keys are review.js's.

import { StoryText } from "../reading/passages.js";
import { askQuestions } from "../reading/questions.js";

// As many as the style sheet has.
const COLOURS = 4;

const element = document.querySelector(".story-text");
const story = new StoryText(element);
const form = document.querySelector("#own-answer");
const question = form?.querySelector(".asked");
const questions = form && askQuestions(form, element);

if (question?.dataset.kind === "passage") {
  showOfferedPassages();
  questions.focus(question, { preventScroll: true });
} else {
  const entries = element.closest("article").dataset.passages.split(" ");
  story.draw("given-passages", entries.map((entry) => story.passageOf(entry)).filter(Boolean));
}

function showOfferedPassages() {
  const buttons = [...document.querySelectorAll(".offered button")].filter((button) => story.passageOf(button.value));
  const byColour = Array.from({ length: COLOURS }, () => []);
  buttons.forEach((button, position) => {
    button.dataset.colour = position % COLOURS;
    byColour[position % COLOURS].push(story.passageOf(button.value));
  });
  byColour.forEach((passages, colour) => story.draw(`offered-${colour}`, passages));
  // Only a story that stands beside the answers can be scrolled without losing them.
  const isBeside = getComputedStyle(document.querySelector(".settling > div")).position === "sticky";
  if (buttons.length && isBeside) story.reveal(story.passageOf(buttons[0].value));
}

// Typing a number needs no click first.
document.addEventListener("keydown", ({ key, target, ctrlKey, metaKey, altKey }) => {
  const isNumber = question?.dataset.kind === "number" && /^[-\d]$/.test(key);
  if (isNumber && !target.matches("input") && !(ctrlKey || metaKey || altKey)) questions.focus(question);
});

form?.querySelector(".to-story")?.addEventListener("click", () => element.scrollIntoView());
