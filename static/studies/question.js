// Writing a question: its choices, the answers that it depends on, and the field name that is proposed for it.

const PAUSE_MS = 200;

const form = document.querySelector("#question-form");
const { wording, kind, name, depends_on: parent } = form.elements;
const choices = form.querySelector("#choices ol");
const emptyChoice = choices.lastElementChild.cloneNode(true);
const boxOf = (choice) => choice.querySelector("[name=choice]");
let pause;

function refresh() {
  form.querySelector("#choices").hidden = kind.value !== "choice";
  for (const answers of form.querySelectorAll("[data-answers-of]")) answers.hidden = answers.dataset.answersOf !== parent.value;
  if (!choices.lastElementChild || boxOf(choices.lastElementChild).value) choices.append(emptyChoice.cloneNode(true));
  [...choices.children].forEach((choice, position) => (boxOf(choice).ariaLabel = `Choice ${position + 1}`));
}

async function proposeName() {
  const asked = wording.value;
  const response = await fetch(`?${new URLSearchParams({ name_for: asked })}`, { redirect: "manual" });
  const proposed = response.ok && asked.trim() ? await response.text() : "";
  if (asked === wording.value) name.placeholder = proposed;
}

form.addEventListener("input", refresh);
wording.addEventListener("input", () => {
  clearTimeout(pause);
  pause = setTimeout(proposeName, PAUSE_MS);
});

choices.addEventListener("click", ({ target }) => {
  const choice = target.closest("li");
  if (target.dataset.does === "up") {
    // The neighbour moves, so that the button keeps the focus.
    if (choice.previousElementSibling) choice.after(choice.previousElementSibling);
  } else if (target.dataset.does === "remove" && choice.nextElementSibling) {
    boxOf(choice.nextElementSibling).focus();
    choice.remove();
  }
  refresh();
});

// A pasted list, such as a spreadsheet's column, gives a choice for each line.
choices.addEventListener("paste", (event) => {
  const lines = event.clipboardData.getData("text").split(/[\r\n]+/).filter((line) => line.trim());
  if (lines.length < 2) return;
  event.preventDefault();
  const choice = event.target.closest("li");
  const pasted = lines.map((line) => {
    const added = emptyChoice.cloneNode(true);
    boxOf(added).value = line.trim();
    return added;
  });
  if (boxOf(choice).value) choice.after(...pasted);
  else choice.before(...pasted);
  refresh();
});

// Enter goes on to the next choice. In an empty box it saves the question.
choices.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.target.name !== "choice" || !event.target.value || event.isComposing) return;
  event.preventDefault();
  boxOf(event.target.closest("li").nextElementSibling).focus();
});

refresh();
if (wording.value) proposeName();
