// The server never keeps a request waiting: for an asset that it has yet to fetch, it answers with nothing.
// This notices those, and makes the frame ask for each once more when the server has it.

const POLL_MS = 250;
const RETRY_MS = 1000;
// A document does not ask twice for one address.
const AGAIN = "?again";

export function followArrivals(page, folder, onChange) {
  const missing = new Set();
  const changed = oncePerFrame(() => page.defaultView && onChange());
  let isPolling = false;

  async function poll() {
    isPolling = true;
    try {
      // The window is gone once the frame shows something else.
      while (missing.size && page.defaultView) {
        await pause(POLL_MS);
        const asked = [...missing];
        const response = await fetch(folder).catch(() => null);
        // The session has ended.
        if (response?.redirected) return;
        if (!response?.ok) {
          await pause(RETRY_MS);
          continue;
        }
        const { awaited } = await response.json();
        const arrived = new Set(asked.filter((name) => !awaited.includes(name)));
        for (const name of arrived) missing.delete(name);
        if (arrived.size) askAgain(page, folder, arrived);
      }
    } finally {
      isPolling = false;
    }
  }

  new page.defaultView.PerformanceObserver((list) => {
    for (const entry of list.getEntries()) {
      const { pathname, search } = new URL(entry.name);
      if (entry.decodedBodySize && entry.initiatorType !== "img") changed();
      if (!entry.decodedBodySize && pathname.startsWith(folder) && !search) missing.add(pathname.slice(folder.length));
    }
    if (missing.size && !isPolling) poll();
  }).observe({ type: "resource" });
}

function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

function askAgain(page, folder, names) {
  const address = new RegExp(`${folder}([\\w:.-]+)(?![\\w:.?-])`, "g");
  const renew = (text) => text.replace(address, (whole, name) => (names.has(name) ? whole + AGAIN : whole));
  for (const sheet of page.styleSheets) renewRules(sheet, renew);
  for (const name of ["src", "style", "background"]) {
    for (const element of page.querySelectorAll(`[${name}*="${folder}"]`)) {
      const value = element.getAttribute(name);
      if (renew(value) !== value) element.setAttribute(name, renew(value));
    }
  }
}

function renewRules(holder, renew) {
  [...holder.cssRules].forEach((rule, index) => {
    const text = rule.cssText;
    const renewed = renew(text);
    if (renewed === text) {
      if (rule.styleSheet) renewRules(rule.styleSheet, renew);
    } else if (rule.insertRule && !rule.style) {
      renewRules(rule, renew);
    } else {
      holder.insertRule(renewed, index);
      holder.deleteRule(index + 1);
    }
  });
}

export function oncePerFrame(action) {
  let request;
  return () => {
    cancelAnimationFrame(request);
    request = requestAnimationFrame(action);
  };
}
