// What the server has answered. An answer counts only while its question is still the one that the address asks.

import {queryString} from "./address.js";

export class Unreachable extends Error {
  message = "the server does not answer. Is it still running?";
}

export async function fetchJson(route, values = {}, signal = undefined) {
  const response = await fetch(`api/${route}${queryString(values)}`, {signal}).catch(() => null);
  if (!response || response.status === 403) throw new Unreachable();
  const answer = await response.json().catch(() => null);
  if (!response.ok || !answer) throw new Error(answer?.error ?? "the server failed");
  return answer;
}

// Holds the answer to one question at a time: a `value` or an `error`, or neither while it `isLoading`.
export class Answer {
  #question = null;
  #request = null;

  // `load(question, signal)` gives a promise. `subjectOf(question)` is the part of it that a value belongs to:
  // while a question on the same subject loads, such as the same search with more hits, the old value stays.
  constructor(load, subjectOf) {
    this.load = load;
    this.subjectOf = subjectOf;
    this.isLoading = false;
  }

  // Ask, unless this is the question already. Null asks nothing.
  ask(question) {
    if (JSON.stringify(question) === JSON.stringify(this.#question)) return this;
    const subject = asked => asked && JSON.stringify(this.subjectOf(asked));
    if (subject(question) !== subject(this.#question)) this.value = undefined;
    this.#question = question;
    this.reload();
    return this;
  }

  reload() {
    this.#request?.abort();
    this.error = undefined;
    this.isLoading = Boolean(this.#question);
    if (!this.#question) return;
    const {signal} = this.#request = new AbortController();
    const settle = (value, error) => {
      if (signal.aborted) return;
      Object.assign(this, {value, error, isLoading: false});
      dispatchEvent(new Event("statechange"));
    };
    this.load(this.#question, signal).then(value => settle(value), error => settle(undefined, error));
  }
}
