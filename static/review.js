// One key answers the case that has the focus. The keys are those that the buttons declare.

const cases = () => [...document.querySelectorAll(".case")];
const PLACE = `review-place:${location.pathname}`;
let current = Math.min(Number(sessionStorage.getItem(PLACE)), cases().length - 1);
let isAnswered = false;
sessionStorage.removeItem(PLACE);

document.addEventListener("focusin", ({ target }) => {
  const focused = target.closest(".case");
  if (!focused) return;
  current = cases().indexOf(focused);
  for (const found of cases()) found.classList.toggle("current", found === focused);
});
cases()[current]?.focus({ preventScroll: !current });

// The next page carries on where this one was, so that a skipped case stays skipped.
document.addEventListener("submit", (event) => {
  if (event.defaultPrevented) return;
  isAnswered = true;
  sessionStorage.setItem(PLACE, Math.max(0, current));
});
addEventListener("pageshow", () => (isAnswered = false));

// Pairs are answered without a new page. After a failure, a new page shows how things stand.
const isOfPairs = ({ detail }) => detail.target?.id === "pairs";
document.addEventListener("htmx:beforeRequest", (event) => (isAnswered ||= isOfPairs(event)));
document.addEventListener("htmx:afterRequest", (event) => isOfPairs(event) && !event.detail.successful && location.reload());
// The second half of a double click would answer the next pair unseen.
document.addEventListener("click", (event) => event.detail > 1 && event.target.closest("#pairs button") && event.preventDefault());
document.addEventListener("htmx:afterSettle", ({ target }) => {
  if (target.id !== "pairs") return;
  isAnswered = false;
  // Among crawlers' rows the same keys mean other things, so one press too many must not reach those.
  current = Math.min(current, target.querySelectorAll(".case").length - 1);
  (cases()[current] ?? document.querySelector("#undo"))?.focus();
});

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select");
  // A key that is held down must not answer rows that nobody has seen.
  if (event.ctrlKey || event.metaKey || event.altKey || isTyping) return;
  const key = event.key.toUpperCase();
  const move = { J: 1, K: -1 }[key];
  if (move) return cases()[current + move]?.focus();
  if (event.repeat || isAnswered) return;
  (key === "U" ? document : cases()[current])?.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`)?.click();
});
