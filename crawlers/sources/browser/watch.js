// Runs in a page before its own scripts, and tells how far it is. tab.py decides when it has come to rest.
(() => {
  if (window !== top) return;
  // Timers up to this length are always waited for. Longer ones are mostly time-outs.
  const USUAL_TIMER_MS = 3000;
  const LONGEST_TIMER_MS = 10000;
  // A timer that is set this long after the page last gained anything is a clock or a poll.
  const REPEATING_AFTER_MS = 600;
  const FRAME_MS = 16;
  const LOADING_NAME = /skeleton|shimmer|spinner|(^|[\s_-])(loading|loader)(\s|$)|animate-(pulse|spin)/i;
  const LOADING_CANDIDATES = "[class], [id], [aria-busy=true], [role=progressbar], progress";

  const now = performance.now.bind(performance);
  const pause = setTimeout.bind(window);
  const whenIdle = requestIdleCallback.bind(window);
  const timers = new Map();
  const frames = new Map();
  let isChanged = true;
  let mostElements = 0;
  let mostText = 0;
  let progressAt = 0;
  let servedText = 0;
  let steppedAt = 0;

  // Wraps a function that sets timers, so that `pending` has those that are still to fire.
  function track(name, pending, repeats) {
    const set = window[name];
    window[name] = function (callback, delay, ...rest) {
      if (typeof callback !== "function") return set.call(window, callback, delay, ...rest);
      const timer = {delay: Number(delay) || FRAME_MS, setAt: now(), repeats};
      function fire(...given) {
        timer.setAt = now();
        if (!repeats) pending.delete(id);
        return callback.apply(this, given);
      }
      const id = set.call(window, fire, delay, ...rest);
      pending.set(id, timer);
      return id;
    };
  }

  function trackClearing(name, pending) {
    const clear = window[name];
    window[name] = (id) => {
      pending.delete(id);
      clear.call(window, id);
    };
  }

  track("setTimeout", timers, false);
  track("setInterval", timers, true);
  track("requestAnimationFrame", frames, false);
  trackClearing("clearTimeout", timers);
  trackClearing("clearInterval", timers);
  trackClearing("cancelAnimationFrame", frames);

  const observer = new MutationObserver(() => (isChanged = true));
  const observe = (root) => observer.observe(root, {subtree: true, childList: true, characterData: true});
  const attachShadow = Element.prototype.attachShadow;
  // Closed roots are opened, since a visitor sees what is in them.
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, {...options, mode: "open"});
    observe(root);
    return root;
  };
  observe(document);
  window.open = () => null;
  window.print = () => {};

  function* roots(root = document.body) {
    if (!root) return;
    yield root;
    for (const element of root.querySelectorAll("*")) {
      if (element.shadowRoot) yield* roots(element.shadowRoot);
    }
  }

  function size() {
    let elements = 0;
    let text = 0;
    for (const root of roots()) {
      elements += root.querySelectorAll("*").length;
      text += root.textContent.length;
      for (const code of root.querySelectorAll("script, style, noscript")) text -= code.textContent.length;
    }
    return {elements, text};
  }

  function noteGrowth() {
    if (!isChanged) return;
    isChanged = false;
    const {elements, text} = size();
    if (elements > mostElements || text > mostText) progressAt = now();
    mostElements = Math.max(mostElements, elements);
    mostText = Math.max(mostText, text);
  }

  function isPlaceholder(element) {
    const isNamed = LOADING_NAME.test(`${element.getAttribute("class")} ${element.id}`);
    if (!isNamed && !element.matches("[aria-busy=true], [role=progressbar]:not([aria-valuenow]), :indeterminate")) {
      return false;
    }
    const isPicture = element.matches("img, picture, figure, video, iframe") || element.querySelector("img");
    if (isPicture || element.matches("input") || element.textContent.trim().length > 60) return false;
    return element.checkVisibility({opacityProperty: true, visibilityProperty: true}) && element.offsetHeight !== 0;
  }

  function placeholder() {
    for (const root of roots()) {
      const found = [...root.querySelectorAll(LOADING_CANDIDATES)].find(isPlaceholder);
      if (found) return found;
    }
    return null;
  }

  for (const name of ["click", "scroll"]) addEventListener(name, () => (steppedAt = now()), true);
  addEventListener("DOMContentLoaded", () => (servedText = size().text));

  window.__fieldmark = {
    // A step may replace the list by a shorter one, which then grows.
    restart() {
      mostElements = mostText = 0;
      isChanged = true;
      progressAt = now();
    },

    async state([pauseMs, hasNewData]) {
      if (hasNewData) progressAt = now();
      await new Promise((resolve) => pause(resolve, pauseMs));
      // Frameworks build a list in slices, and touch the page only at the end.
      await new Promise((resolve) => whenIdle(resolve, {timeout: 500}));
      noteGrowth();
      const all = [...timers.values(), ...frames.values()];
      const isAwaited = (timer) => timer.delay <= USUAL_TIMER_MS && timer.setAt < progressAt + REPEATING_AFTER_MS;
      return {
        is_parsed: document.readyState !== "loading",
        still_for: (now() - progressAt) / 1000,
        has_awaited_timer: all.some(isAwaited),
        has_timer: all.some((timer) => timer.delay <= LONGEST_TIMER_MS),
        gained_text: mostText - servedText,
      };
    },

    // How long the timers that the last press or scroll has set will take.
    untilLongTimer() {
      const isLong = (timer) => timer.delay > USUAL_TIMER_MS && timer.delay <= LONGEST_TIMER_MS;
      const long = [...timers.values()].filter((timer) => isLong(timer) && timer.setAt >= steppedAt && !timer.repeats);
      return Math.max(0, ...long.map((timer) => timer.setAt + timer.delay - now()));
    },

    isLoading: () => placeholder() !== null,

    // Some lists load only when their place comes into view.
    bringIntoView() {
      const place = placeholder() ?? document.body?.lastElementChild;
      place?.scrollIntoView();
      if (!placeholder()) scrollTo(0, document.documentElement.scrollHeight);
    },
  };
})();
