// The pattern graph: fitted to its box until it is zoomed, with the chosen row's path lit up.

const ZOOM_STEP = 1.4;
const LARGEST_ZOOM = 30;

const box = document.querySelector("#drawing");
const drawing = box?.querySelector("svg");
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

if (drawing) {
  box.style.setProperty("--natural-width", `${drawing.width.baseVal.value}px`);
  document.querySelector("#zoom-in").addEventListener("click", () => zoomTo(zoom * ZOOM_STEP));
  document.querySelector("#zoom-out").addEventListener("click", () => zoomTo(zoom / ZOOM_STEP));
  document.querySelector("#zoom-fit").addEventListener("click", () => zoomTo(1));
  chooser.addEventListener("change", lightUp);
  lightUp();
}
