// A form of questions (reading/question.html): which are asked, which one has the keys, and marking passages.

import { StoryText } from "./passages.js";

// A layout whose keys give other letters, or digits only with Shift, goes by the key's place.
export function keyOf(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return "";
  if (event.key.length > 1 || /[a-z0-9? ]/i.test(event.key)) return event.key.toUpperCase();
  return event.code.match(/^(?:Key|Digit)(.)$/)?.[1] ?? event.key;
}

export function askQuestions(form, storyElement) {
  return new Questions(form, storyElement);
}

class Questions {
  #form;
  #story;
  #unit = "sentence";
  #firstDigit = "";
  current = null;

  constructor(form, storyElement) {
    this.#form = form;
    this.#story = storyElement && new StoryText(storyElement);
    this.all = [...form.querySelectorAll(".asked")];
    form.addEventListener("input", ({ target }) => this.#changed(target));
    form.addEventListener("focusin", ({ target }) => this.#makeCurrent(target.closest(".asked")));
    form.addEventListener("keydown", (event) => this.#press(event) && event.preventDefault());
    form.addEventListener("click", ({ target, detail }) => {
      // Arrow keys click a radio button too, but only pass through it.
      if (detail && target.closest(".asked label")) setTimeout(() => this.#afterPick(target.closest(".asked")));
    });
    if (storyElement) this.#followPointer(storyElement);
    this.refresh();
  }

  // Those that are asked and can be answered.
  get open() {
    return this.all.filter((question) => !question.hidden && !question.matches(":disabled"));
  }

  entryOf(question) {
    return question.querySelector(":checked")?.value ?? typedIn(question)?.value ?? "";
  }

  enter(question, entry) {
    for (const pick of question.querySelectorAll("[data-key]")) pick.checked = pick.value === entry;
    if (typedIn(question)) typedIn(question).value = question.querySelector(":checked") ? "" : entry;
  }

  // The first that has no answer, or none that will do.
  get wanting() {
    return this.open.find((question) => !this.entryOf(question).trim() || problemOf(question).textContent);
  }

  // Without a question, go to the button that sends the form.
  focus(question, options) {
    const hasKeys = !matchMedia("(pointer: coarse)").matches;
    const box = hasKeys && question?.querySelector("[type=text]");
    (box || question || this.#form.querySelector("button.primary"))?.focus({ preventScroll: true });
    if (box) box.select();
    if (!options?.preventScroll) question?.scrollIntoView({ block: "nearest" });
    this.#makeCurrent(question ?? null, true);
  }

  refresh() {
    const isOffSubject = this.#form.elements["answer-subject"]?.checked;
    for (const question of this.all) {
      const parent = this.all.find((one) => one.dataset.question === question.dataset.dependsOn);
      const applies = !parent || (!parent.hidden && JSON.parse(question.dataset.onlyIf).includes(this.entryOf(parent)));
      question.hidden = isOffSubject || !applies;
    }
    if (!this.#story) return;
    const marked = this.all.filter((question) => !question.hidden && question.dataset.kind === "passage");
    for (const question of marked) {
      const passage = this.#passageOf(question);
      question.querySelector("blockquote").textContent = passage ? this.#story.text.slice(...passage) : "";
    }
    const passagesOf = (questions) => questions.map((question) => this.#passageOf(question)).filter(Boolean);
    this.#story.draw("other-passages", passagesOf(marked.filter((question) => question !== this.current)));
    this.#story.draw("passage", passagesOf(marked.filter((question) => question === this.current)));
    this.#story.element.classList.toggle("markable", this.#isMarking);
  }

  get #isMarking() {
    return this.current?.dataset.kind === "passage" && this.open.includes(this.current);
  }

  #makeCurrent(question, mayBeNone) {
    if (!question && !mayBeNone) return;
    if (question !== this.current) {
      this.#unit = "sentence";
      this.#firstDigit = "";
    }
    this.current = question;
    for (const one of this.all) one.classList.toggle("current", one === question);
    this.refresh();
  }

  #changed(input) {
    if (input.type === "search") return this.#find(input);
    const question = input.closest(".asked");
    if (question) {
      // A typed or marked answer and "does not say" take each other's place.
      if (input.type === "checkbox") typedIn(question).value = "";
      if (input === typedIn(question)) question.querySelector("[type=checkbox]").checked = false;
      problemOf(question).textContent = "";
    }
    this.refresh();
  }

  #afterPick(question) {
    if (question.querySelector(":checked")) this.focus(this.#beside(question, 1));
  }

  #beside(question, step) {
    const open = this.open;
    return open[(question ? open.indexOf(question) : open.length) + step];
  }

  // Returns whether the key was one of ours.
  #press(event) {
    const key = keyOf(event);
    const question = event.target.closest(".asked");
    if (/^ARROW(UP|DOWN)$/.test(key) && event.target.type !== "radio") {
      const step = key === "ARROWUP" ? -1 : 1;
      if (question || step < 0) this.focus(this.#beside(question, step) ?? (step < 0 ? question : null));
      return true;
    }
    if (!question) return false;
    if (key === "ENTER" && !event.target.matches("button")) {
      if (!event.repeat) this.#form.querySelector("button.primary")?.click();
      return true;
    }
    if (event.target.type === "search") return false;
    if (this.#story && question.dataset.kind === "passage" && this.#step(key, event.shiftKey)) return true;
    if (question.dataset.kind === "number" && /^\d$/.test(key)) typedIn(question).focus();
    // A key that is held down must not answer questions that nobody has seen.
    return !event.repeat && this.#pick(question, key);
  }

  #pick(question, key) {
    const picks = [...question.querySelectorAll("[data-key]")];
    const typed = /^\d$/.test(key) ? this.#firstDigit + key : key;
    const isHalfOfKey = picks.some(({ dataset }) => dataset.key.length === 2 && dataset.key[0] === typed);
    this.#firstDigit = isHalfOfKey ? typed : "";
    const pick = picks.find(({ dataset }) => dataset.key === typed || dataset.key === `0${typed}`);
    if (isHalfOfKey || !pick) return isHalfOfKey;
    pick.checked = true;
    pick.dispatchEvent(new Event("input", { bubbles: true }));
    this.#afterPick(question);
    return true;
  }

  #step(key, isResizing) {
    const passage = this.#passageOf(this.current);
    if (key === "F") {
      const box = this.current.querySelector("[type=search]");
      box.focus();
      box.select();
      return true;
    }
    if (key === "W") {
      this.#unit = this.#unit === "word" ? "sentence" : "word";
      this.#mark(this.#story.firstOf(passage, this.#unit), true);
      return true;
    }
    if (key !== "ARROWLEFT" && key !== "ARROWRIGHT") return false;
    const isRightToLeft = this.#story.element.firstElementChild.matches(":dir(rtl)");
    const isForward = (key === "ARROWRIGHT") !== isRightToLeft;
    this.#mark(this.#story[isResizing ? "resized" : "beside"](passage, this.#unit, isForward), true);
    return true;
  }

  #find(box) {
    if (!this.#story || !box.value.trim()) return;
    const passage = this.#story.find(box.value);
    if (passage) return this.#mark(passage, true);
    // What the first letters had found must not pass for the answer.
    this.#write("");
    problemOf(this.current).textContent = `The story does not have “${box.value}”.`;
  }

  #followPointer(element) {
    // People also select words as they read, so that is an answer only while a passage is being asked for.
    document.addEventListener("selectionchange", () => {
      const selected = this.#story.selected();
      if (this.#isMarking) this.#mark(selected);
      for (const button of this.#form.querySelectorAll(".use-selection")) button.hidden = !selected || this.#isMarking;
    });
    this.#form.addEventListener("click", ({ target }) => {
      if (!target.matches(".use-selection")) return;
      const selected = this.#story.selected();
      this.focus(target.closest(".asked"));
      this.#mark(selected);
      getSelection().removeAllRanges();
    });
    element.addEventListener("click", ({ clientX, clientY, pointerType }) => {
      if (this.#isMarking) this.#mark(this.#story.selected() ?? this.#story.sentenceAt(clientX, clientY));
      if (this.#isMarking && pointerType === "mouse") getSelection().removeAllRanges();
    });
    // Pressing in the story takes the focus away, and the keys would then do nothing.
    document.addEventListener("mouseup", () => {
      if (document.activeElement === document.body) this.current?.focus({ preventScroll: true });
    });
  }

  #mark(passage, mustBeSeen) {
    if (!passage) return;
    this.#write(this.#story.entryOf(passage));
    if (!mustBeSeen) return;
    this.current.scrollIntoView({ block: "nearest" });
    this.#story.reveal(passage);
  }

  #write(entry) {
    const input = typedIn(this.current);
    input.value = entry;
    input.dispatchEvent(new Event("input", { bubbles: true }));
  }

  #passageOf(question) {
    return this.#story.passageOf(typedIn(question).value);
  }
}

// The input of a number or a passage.
const typedIn = (question) => question.querySelector("input:not([data-key])");
export const problemOf = (question) => question.querySelector(".problem");
