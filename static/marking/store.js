// The marks live on the server. Every change is sent at once, in order, and the answer is the new state.

import { byId } from "./dom.js";

const { stateUrl, csrf } = byId("marking").dataset;
const data = JSON.parse(byId("marking-data").textContent);
const listeners = [];
let queue = Promise.resolve();
let waiting = 0;
let isLeaving = false;

export const store = { sample: data.sample, types: data.types, state: data.state, failure: "", ask: null };

export const isPage = "copy" in store.sample;
export const isData = "kinds" in store.sample;
export const post = (url, body) => fetch(url, { method: "POST", headers: { "X-CSRFToken": csrf }, body: JSON.stringify(body) });
export const subscribe = (listener) => listeners.push(listener);
export const settled = () => queue;
export const isBusy = () => waiting > 0 && !isLeaving;
export const fieldNamed = (name) => store.state.fields.find((field) => field.name === name);
export const colourOf = (name) => `field-${fieldNamed(name)?.colour ?? "none"}`;

// With no change, it only asks for the state, which another tab may have moved on.
export function send(change) {
  byId("marking").ariaBusy = ++waiting > 0;
  queue = queue.then(async () => {
    await exchange(change);
    if (!isLeaving) listeners.forEach((listener) => listener(change));
  }).catch(reportError).finally(() => (byId("marking").ariaBusy = --waiting > 0 || isLeaving));
  return queue;
}

function showOtherList() {
  isLeaving = true;
  location.replace(location.pathname);
}

async function exchange(change) {
  const url = isPage ? `${stateUrl}?copy=${store.sample.copy}` : stateUrl;
  store.ask = null;
  try {
    const response = await (change ? post(url, { ...change, list: data.state.list }) : fetch(url));
    if (response.redirected) return location.reload();
    const answer = await response.json();
    // Another list is marked now, of which this page has no text.
    if (answer.list && answer.list !== data.state.list) return showOtherList();
    // A question comes instead of a new state: the change is made only when it is sent again with an answer.
    if (answer.ask) store.ask = { ...answer.ask, change };
    else if (response.ok) store.state = answer;
    store.failure = answer.error ?? "";
  } catch {
    store.failure = "Fieldmark did not answer, so the last change was not made. Is it still running? Earlier marks are safe.";
  }
}
