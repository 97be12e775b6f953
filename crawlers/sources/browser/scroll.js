// Scrolls down a screen at a time, since some lists draw only what is in view, and stops when the page's text changes.
// Tells whether there may be further to go.
async () => {
  const MOST_SCREENS = 200;
  // Such as a counter, or "Loading".
  const MOST_CHANGED_LINES = 2;
  const nextFrame = () => new Promise(requestAnimationFrame);
  const hasScrollBar = (element) => element.scrollHeight > element.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(element).overflowY);
  const scrollers = [document.scrollingElement, ...[...document.querySelectorAll("body, body *")].filter(hasScrollBar)];
  const text = document.body.textContent;

  function scrollOneScreen(scroller) {
    const before = scroller.scrollTop;
    // Or the view would stay on the footer as rows come above it, and the list's end would never be seen again.
    scroller.style.overflowAnchor = "none";
    scroller.scrollBy({ top: scroller.clientHeight * 0.9, behavior: "instant" });
    return scroller.scrollTop > before;
  }

  // Rows may have come when the view was in a tall footer already, and the list's new end then lies above it.
  const lines = new Set(document.body.innerText.split("\n"));
  const last = window.__fieldmarkScroll;
  if (last && lines.size > last.lines.size && [...last.lines].filter((line) => !lines.has(line)).length <= MOST_CHANGED_LINES) {
    for (const [scroller, top, height] of last.starts) {
      if (scroller.scrollHeight > height) scroller.scrollTo({ top, behavior: "instant" });
    }
  }
  window.__fieldmarkScroll = { lines, starts: scrollers.map((scroller) => [scroller, scroller.scrollTop, scroller.scrollHeight]) };

  for (let screens = 0; screens < MOST_SCREENS; screens++) {
    const hasMoved = scrollers.map(scrollOneScreen).includes(true);
    // A list that is still too short to be scrolled waits for this all the same.
    if (!hasMoved) document.dispatchEvent(new Event("scroll", { bubbles: true }));
    await nextFrame();
    await nextFrame();
    if (!hasMoved) return false;
    if (document.body.textContent !== text) break;
  }
  return true;
}
