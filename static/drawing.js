// The pattern graph: fitted to its box until it is zoomed, with the chosen row's path lit up.

const ZOOM_STEP = 1.4;
const LARGEST_ZOOM = 30;
const PHONE = "(max-width: 36rem)";

const box = document.querySelector("#drawing");
let drawing = box?.querySelector("svg");
const chooser = document.querySelector("#lit-row");
let zoom = 1;

function zoomTo(wanted) {
  const middleX = (box.scrollLeft + box.clientWidth / 2) / box.scrollWidth;
  const middleY = (box.scrollTop + box.clientHeight / 2) / box.scrollHeight;
  zoom = Math.min(Math.max(wanted, 1), LARGEST_ZOOM);
  box.classList.toggle("zoomed", zoom > 1);
  box.style.setProperty("--zoom", zoom);
  box.scrollTo(middleX * box.scrollWidth - box.clientWidth / 2, middleY * box.scrollHeight - box.clientHeight / 2);
}

function lightUp() {
  const edges = new Set(chooser.selectedOptions[0].dataset.edges?.split(" ").map((number) => `edge-${number}`));
  drawing.classList.toggle("has-lit", chooser.value !== "");
  for (const edge of drawing.querySelectorAll(".edge")) edge.classList.toggle("lit", edges.has(edge.id));
  for (const values of document.querySelectorAll("[data-row]")) values.hidden = values.dataset.row !== chooser.value;
}

function show(svg) {
  drawing = svg;
  box.replaceChildren(svg);
  box.style.setProperty("--natural-width", `${svg.width.baseVal.value}px`);
  lightUp();
}

// A long path cannot be read across a phone, so there it runs from the top down.
async function showNarrow() {
  const address = new URL(location);
  address.searchParams.set("narrow", "");
  const response = await fetch(address);
  const svg = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("#drawing svg");
  if (svg) show(svg);
}

if (drawing) {
  document.querySelector("#zoom-in").addEventListener("click", () => zoomTo(zoom * ZOOM_STEP));
  document.querySelector("#zoom-out").addEventListener("click", () => zoomTo(zoom / ZOOM_STEP));
  document.querySelector("#zoom-fit").addEventListener("click", () => zoomTo(1));
  chooser.addEventListener("change", lightUp);
  show(drawing);
  if (matchMedia(PHONE).matches) showNarrow();
}
