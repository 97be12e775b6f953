// Sends files in small pieces, so that no server or proxy has to take a large one at once.

import { csrfToken } from "./csrf.js";

const TRIES = 4;
const form = document.querySelector("#upload");
const sending = document.querySelector("#sending");
const pieceBytes = Number(form.dataset.pieceBytes);

async function post(address, body) {
  const headers = { "X-CSRFToken": csrfToken() };
  for (let tried = 1; tried <= TRIES; tried++) {
    const response = await fetch(address, { method: "POST", headers, body }).catch(() => null);
    if (response?.redirected || response?.status === 403) {
      throw new Error("You are signed out. Reload this page and upload it again.");
    }
    const answer = await response?.json().catch(() => null);
    if (answer?.error) throw new Error(answer.error);
    if (answer) return answer;
    await new Promise((resume) => setTimeout(resume, 1000 * tried));
  }
  throw new Error("The upload broke off. Check that Fieldmark is running, then upload it again.");
}

function lineFor(file) {
  const line = Object.assign(document.createElement("p"), {
    className: "notice",
    textContent: `Uploading ${file.name}`,
  });
  line.append(
    Object.assign(document.createElement("progress"), { max: file.size || 1, value: 0, ariaLabel: file.name }),
  );
  return sending.appendChild(line);
}

async function send(file, line) {
  try {
    const { id } = await post(form.dataset.pieces, new URLSearchParams({ name: file.name, size: file.size }));
    let answer;
    for (let start = 0; start < file.size; start += pieceBytes) {
      answer = await post(`${form.dataset.pieces}/${id}/${start / pieceBytes}`, file.slice(start, start + pieceBytes));
      line.lastChild.value = start + pieceBytes;
    }
    const outcome = answer.is_known ? "was here already" : "is uploaded";
    Object.assign(line, { className: "notice success", textContent: `${file.name} ${outcome}.` });
  } catch (error) {
    Object.assign(line, { className: "notice error", textContent: `${file.name}: ${error.message}` });
  }
}

const warn = (event) => event.preventDefault();

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const button = form.querySelector("button");
  sending.replaceChildren();
  const queue = [...form.elements.files.files].map((file) => [file, lineFor(file)]);
  form.reset();
  button.disabled = true;
  addEventListener("beforeunload", warn);
  for (const [file, line] of queue) {
    await send(file, line);
    document.body.dispatchEvent(new Event("uploaded"));
  }
  removeEventListener("beforeunload", warn);
  button.disabled = false;
});
