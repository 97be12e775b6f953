// The owner tries the questions as a reader gets them. Nothing is sent.

import { askQuestions } from "../reading/questions.js";

const form = document.querySelector("#preview-of-questions");
if (form) {
  askQuestions(form, null);
  form.addEventListener("submit", (event) => event.preventDefault());
}
