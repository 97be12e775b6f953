// The server never keeps a request waiting: for a picture that it has yet to fetch, it answers 202. This asks again.

const FIRST_WAIT_MS = 300;
const MOST_TRIES = 12;

async function askAgain(image) {
  for (let tries = 1; tries <= MOST_TRIES; tries++) {
    await new Promise((resume) => setTimeout(resume, FIRST_WAIT_MS * tries));
    const response = await fetch(image.src).catch(() => null);
    if (response?.status === 202) continue;
    if (response?.status !== 200) break;
    // A document does not ask twice for one address.
    image.src += "?again";
    return image.decode().catch(() => giveUp(image));
  }
  giveUp(image);
}

function giveUp(image) {
  image.parentElement.classList.add("missing");
  image.parentElement.title = "The source did not give this picture";
}

function watch(image) {
  const show = () => image.parentElement.classList.add("loaded");
  image.addEventListener("load", show);
  if (image.naturalWidth) show();
  else if (image.complete && image.currentSrc) askAgain(image);
  else image.addEventListener("error", () => askAgain(image), { once: true });
}

document.querySelectorAll(".picture img").forEach(watch);
document.addEventListener("htmx:afterSettle", ({ target }) => target.querySelectorAll(".picture img").forEach(watch));
