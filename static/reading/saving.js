// Sends answers as they are given. What the server does not have yet stays in the tab, through a reload or a sign-in.

import { csrfToken } from "../csrf.js";

const RETRY_MS = 5000;
const PATIENCE_MS = 20000;
const FAILURES = {
  signedOut: "You have been signed out. Your answers are kept in this tab, and are saved once you sign in.",
  gone: "This story is no longer in your queue, so your answers cannot be saved.",
  expired: "This page has expired. Reload it: your answers are kept in this tab, and are saved then.",
  other: "Fieldmark does not answer, so your last answers are not saved yet. This tab keeps them and tries again.",
};

export class Saver {
  #address;
  #report;
  #sending = null;
  #retry;

  // `report` is called after each attempt, with the `problems` of the answers or with a `failure`.
  constructor(address, report) {
    this.#address = address;
    this.#report = report;
    this.unsent = JSON.parse(sessionStorage.getItem(address) ?? "{}");
  }

  get hasSentAll() {
    return Object.keys(this.unsent).length === 0;
  }

  add(name, entry) {
    this.unsent[name] = entry;
    this.#remember();
  }

  // Resolves to whether the server has everything. One request is under way at a time, so none overtakes another.
  flush() {
    this.#sending ??= this.#sendAll().finally(() => (this.#sending = null));
    return this.#sending;
  }

  forget() {
    this.unsent = {};
    this.#remember();
  }

  async #sendAll() {
    clearTimeout(this.#retry);
    while (!this.hasSentAll) {
      const sent = { ...this.unsent };
      const outcome = await this.#send(sent).catch(() => ({ failure: FAILURES.other }));
      if (outcome.failure) {
        this.#report(outcome);
        if (!outcome.isFinal) this.#retry = setTimeout(() => this.flush(), RETRY_MS);
        return false;
      }
      for (const [name, entry] of Object.entries(sent)) {
        if (this.unsent[name] === entry) delete this.unsent[name];
      }
      this.#remember();
      this.#report(outcome);
    }
    return true;
  }

  async #send(entries) {
    const response = await fetch(this.#address, {
      method: "POST",
      body: new URLSearchParams(entries),
      headers: { "X-CSRFToken": csrfToken(), "Fieldmark-Retries": "yes" },
      redirect: "manual",
      keepalive: true,
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    if (response.ok) return response.json();
    if (response.type === "opaqueredirect") return { failure: FAILURES.signedOut, isSignedOut: true };
    if (response.status === 403) return { failure: FAILURES.expired };
    if (response.status === 404) return { failure: FAILURES.gone, isFinal: true };
    if (response.status === 409) return { failure: (await response.json()).error, isFinal: true };
    return { failure: FAILURES.other };
  }

  #remember() {
    if (this.hasSentAll) sessionStorage.removeItem(this.#address);
    else sessionStorage.setItem(this.#address, JSON.stringify(this.unsent));
  }
}
