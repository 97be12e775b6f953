// The answering screen: saving each answer, going on to the next story, and the keys that are not a question's own.

import { askQuestions, keyOf, problemOf } from "./questions.js";
import { Saver } from "./saving.js";

// Typing and dragging change an answer many times a second.
const PAUSE_MS = 300;

const form = document.querySelector("#answers");
const offSubject = form.elements["answer-subject"];
const notice = form.querySelector("#unsaved");
const story = document.querySelector(".story-text");
const questions = askQuestions(form, story);
const saver = new Saver(form.dataset.keepsAt, showOutcome);
const nameOf = (question) => question.querySelector("input").name;
let pause;
let isLeaving = false;

function showOutcome({ problems, failure, isSignedOut, isFinal }) {
  notice.hidden = !failure;
  notice.querySelector("span").textContent = failure ?? "";
  notice.querySelector("#sign-in").hidden = !isSignedOut;
  notice.querySelector("#leave").hidden = !isFinal;
  form.querySelector("#saved").hidden = !saver.hasSentAll;
  for (const question of questions.all) {
    const problem = problems?.[question.dataset.question];
    if (problem && !(nameOf(question) in saver.unsent)) problemOf(question).textContent = problem;
  }
}

form.addEventListener("input", ({ target }) => {
  if (!target.name) return;
  const question = target.closest(".asked");
  if (question) saver.add(target.name, questions.entryOf(question));
  else saver.add(offSubject.name, offSubject.checked ? offSubject.value : "");
  form.querySelector("#saved").hidden = true;
  clearTimeout(pause);
  if (target.matches("[type=text], [type=hidden]")) pause = setTimeout(() => saver.flush(), PAUSE_MS);
  else saver.flush();
});
addEventListener("pagehide", () => saver.flush());
addEventListener("online", () => saver.flush());
// Closing the tab would lose what could not be sent.
addEventListener("beforeunload", (event) => !notice.hidden && !isLeaving && event.preventDefault());
notice.addEventListener("click", ({ target }) => (isLeaving = target.matches("a")));

// Enter leads to the first question that lacks an answer, and from the last one to the next story.
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (goToWanting()) return;
  // Saving first shows that the server is there, and what it finds wrong.
  const isSaved = await saver.flush();
  if (!isSaved || goToWanting()) return;
  isLeaving = true;
  form.submit();
});
addEventListener("pageshow", () => (isLeaving = false));
// What is typed ahead for the next story must not change this one.
addEventListener("keydown", (event) => isLeaving && event.key.length === 1 && event.stopPropagation(), { capture: true });

function goToWanting() {
  const question = questions.wanting;
  if (!question) return false;
  const isPassedOver = question === questions.current || !questions.current;
  const wording = question.querySelector("legend").textContent;
  if (isPassedOver) problemOf(question).textContent ||= `“${wording}” has no answer yet.`;
  questions.focus(question);
  return true;
}

document.querySelector("#skip")?.form.addEventListener("submit", () => {
  saver.forget();
  isLeaving = true;
});

document.addEventListener("keydown", (event) => {
  const key = keyOf(event);
  const { target } = event;
  // A word that is typed for a number must not leave the story.
  const isTyping = target.type === "text";
  if (target.type === "search" && key !== "ESCAPE") return;
  if (key === "X" && !(isTyping && target.value) && !event.repeat) {
    offSubject.click();
    questions.focus(questions.wanting);
  } else if (key === "B" && !isTyping && !event.repeat) {
    document.querySelector("[aria-keyshortcuts=B]")?.click();
  } else if (key === "S" && !isTyping) {
    // A skipped story never comes back, so it takes Enter as well.
    document.querySelector("#skip")?.focus();
  } else if (key === "ESCAPE") {
    (questions.current ?? questions.wanting ?? form.querySelector("#next")).focus();
  } else if (key === "ENTER" && event.repeat) {
    // Held down, it would press the button that gets the focus.
  } else if (key === "ENTER" && target === document.body) {
    form.querySelector("#next").click();
  } else if (key.startsWith("PAGE") || (key === " " && target.matches(".asked, [type=text], #next"))) {
    const isUp = key === "PAGEUP" || event.shiftKey;
    scrollBy(0, innerHeight * (isUp ? -0.8 : 0.8));
  } else {
    return;
  }
  event.preventDefault();
});

// On a phone the story stands above its questions, so marking takes a trip there and back.
const article = story.closest("article");
form.addEventListener("click", ({ target }) => {
  if (!target.matches(".to-story")) return;
  questions.focus(target.closest(".asked"), { preventScroll: true });
  article.scrollIntoView();
});
article.querySelector(".while-marking button").addEventListener("click", () => {
  getSelection().removeAllRanges();
  questions.focus(questions.current);
});

const instructions = form.querySelector("details");
if (instructions) {
  // They stay folded from story to story, until the owner changes them.
  const name = `folded-instructions:${instructions.dataset.study}`;
  instructions.open = localStorage.getItem(name) !== instructions.textContent;
  instructions.addEventListener("toggle", () => {
    localStorage.setItem(name, instructions.open ? "" : instructions.textContent);
  });
}

if (form.querySelector("#next").matches(":disabled")) {
  saver.forget();
} else {
  for (const question of questions.all) {
    if (nameOf(question) in saver.unsent) questions.enter(question, saver.unsent[nameOf(question)]);
  }
  if (offSubject.name in saver.unsent) offSubject.checked = Boolean(saver.unsent[offSubject.name]);
  questions.refresh();
  questions.focus(questions.wanting ?? questions.open[0], { preventScroll: true });
  saver.flush();
}
