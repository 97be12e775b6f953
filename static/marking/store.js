// The marks live on the server. Every change is sent at once, in order, and the answer is the new state.
// On a long page that answer `is_partial`: it has the rows in view and around the marks, and the whole state follows.

import { csrfToken } from "../csrf.js";
import { byId } from "./dom.js";

const NO_ANSWER =
  "Fieldmark did not answer, so the last change was not made. Is it still running? Earlier marks are safe.";
const NOT_ALL_READ = "Fieldmark did not answer, so only some rows are shown. Is it still running? Your marks are safe.";
const LONGEST_PRESS_MS = 2000;

const { stateUrl } = byId("marking").dataset;
const data = JSON.parse(byId("marking-data").textContent);
const listeners = [];
let queue = Promise.resolve();
let waiting = 0;
let isCompleting = false;
let isLeaving = false;
let released = Promise.resolve();

// A page's view sets `inView`, which gives the stretch of its text that is on screen.
export const store = {
  sample: data.sample,
  types: data.types,
  state: data.state,
  failure: "",
  ask: null,
  inView: () => [0],
};

export const isPage = "copy" in store.sample;
export const isData = "kinds" in store.sample;
export const post = (url, body) =>
  fetch(url, { method: "POST", headers: { "X-CSRFToken": csrfToken() }, body: JSON.stringify(body) });
export const subscribe = (listener) => listeners.push(listener);
export const settled = () => queue;
export const isBusy = () => waiting > 0 && !isLeaving;
export const fieldNamed = (name) => store.state.fields.find((field) => field.name === name);
export const colourOf = (name) => `field-${fieldNamed(name)?.colour ?? "none"}`;

const wholeUrl = isPage ? `${stateUrl}?copy=${store.sample.copy}` : stateUrl;

// With no change, it only asks for the state, which another tab may have moved on.
export function send(change) {
  waiting++;
  showBusy();
  queue = queue
    .then(() => exchange(change))
    .catch(reportError)
    .finally(() => {
      waiting--;
      complete();
    });
  return queue;
}

async function exchange(change) {
  const url = isPage ? `${wholeUrl}&near=${store.inView().join("-")}` : wholeUrl;
  store.ask = null;
  try {
    const answer = await answerTo(change ? post(url, { ...change, list: data.state.list }) : fetch(url));
    // A question comes instead of a new state: the change is made only when it is sent again with an answer.
    if (answer.ask) store.ask = { ...answer.ask, change };
    else if (answer.rows) store.state = withKnownQuestions(answer);
    store.failure = answer.error ?? "";
  } catch {
    store.failure = NO_ANSWER;
  }
  announce(change);
}

// One request at a time, beside the queue, so that no change waits for it. The server gives it up when a change comes.
async function complete() {
  const partial = store.state;
  if (isCompleting || waiting || isLeaving || !partial.is_partial) return showBusy();
  isCompleting = true;
  showBusy();
  const answer = await answerTo(fetch(`${wholeUrl}&rest`)).catch(() => ({ error: NOT_ALL_READ }));
  await released;
  isCompleting = false;
  const isOvertaken = answer.is_overtaken || waiting > 0 || store.state !== partial;
  if (isOvertaken) return complete();
  if (answer.rows) store.state = answer;
  else store.failure = answer.error ?? "";
  announce();
  showBusy();
}

// A button that is drawn anew while it is pressed gets no click, so the whole state waits for that.
function awaitClick({ target }) {
  if (!target.closest?.("button")) return;
  released = new Promise((resolve) => {
    addEventListener("click", () => setTimeout(resolve), { capture: true, once: true });
    setTimeout(resolve, LONGEST_PRESS_MS);
  });
}

async function answerTo(request) {
  const response = await request;
  if (response.redirected) return leaveFor(() => location.reload());
  const answer = await response.json();
  // Another list is marked now, of which this page has no text.
  if (answer.list && answer.list !== data.state.list) return leaveFor(() => location.replace(location.pathname));
  return answer;
}

function leaveFor(navigate) {
  isLeaving = true;
  navigate();
  return {};
}

// A few rows leave open much that all of them settle, such as the order of day and month.
function withKnownQuestions(state) {
  const wasAsked = ({ field }) => store.state.questions.some((earlier) => earlier.field === field);
  return state.is_partial ? { ...state, questions: state.questions.filter(wasAsked) } : state;
}

function announce(change) {
  if (!isLeaving) listeners.forEach((listener) => listener(change));
}

function showBusy() {
  byId("marking").ariaBusy = waiting > 0 || isCompleting || isLeaving;
}

addEventListener("pointerdown", awaitClick, { capture: true });
if (store.state.is_partial) store.state.questions = [];
complete();
