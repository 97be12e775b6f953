// The icons of templates/icons.svg, for what scripts draw.

export function icon(name) {
  const holder = document.createElement("template");
  holder.innerHTML = `<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><use href="#icon-${name}"/></svg>`;
  return holder.content.firstChild;
}
