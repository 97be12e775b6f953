// Draws the row of a card in Review as its page does. The frame is as high as the row, and shrinks one that is too large.

import { showPage } from "./frame/frame.js";

const USUAL_HEIGHT = 320;
const SMALLEST_SCALE = 0.5;
const AROUND_STYLE = `@layer fieldmark {
  [data-fieldmark-around] {
    position: static !important; float: none !important; transform: none !important; columns: auto !important;
    width: auto !important; min-width: 0 !important; max-width: none !important; height: auto !important; min-height: 0 !important;
    margin: 0 !important; padding: 0 !important; border: 0 !important; box-shadow: none !important;
  }
  [data-fieldmark-around]::before, [data-fieldmark-around]::after { display: none !important; }
  [data-fieldmark-around]:not(table, tbody, tr, td) { display: flow-root !important; }
  html:root { padding: 8px !important; }
  img { max-width: 100%; max-height: 160px !important; object-fit: contain; }
  td { padding: 2px 6px; }
}`;

async function show(holder) {
  const response = await fetch(holder.dataset.cutout);
  const view = await response.json();
  if (!view.nodes.length) return;
  view.sheets.push({ css: AROUND_STYLE });
  const iframe = holder.appendChild(
    Object.assign(document.createElement("iframe"), { title: "The row on its page", inert: true }),
  );
  const { document: page } = await showPage(iframe, view);
  holder.classList.add("cutout");
  const refit = () => fit(holder, iframe, page.documentElement);
  iframe.addEventListener("restyled", refit);
  page.addEventListener("load", refit, true);
  addEventListener("resize", refit);
  refit();
}

function fit(holder, iframe, root) {
  Object.assign(iframe.style, { width: "100%", height: "1px" });
  const width = root.scrollWidth;
  iframe.style.width = `${width}px`;
  const height = root.scrollHeight + 1;
  const scale = Math.max(SMALLEST_SCALE, Math.min(1, holder.clientWidth / width, USUAL_HEIGHT / height));
  Object.assign(iframe.style, { height: `${height}px`, scale });
  holder.style.height = `${height * scale}px`;
}

// Each row costs the server a parsing of its page, so only those near the window are asked for.
const observer = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      observer.unobserve(target);
      // Without its frame, the card shows the row's text.
      show(target).catch(() => target.querySelector("iframe")?.remove());
    }
  },
  { rootMargin: "50%" },
);
for (const holder of document.querySelectorAll("[data-cutout]")) observer.observe(holder);
