// In the first layer, an ordinary rule yields to all of the page's rules, and an important one beats them all.

export const OUR_STYLE = `@layer fieldmark {
  [data-fieldmark-link] { color: LinkText; text-decoration: underline; }
  img:not([src]) { visibility: hidden; }
  fieldmark-form, fieldmark-optgroup, fieldmark-option, fieldmark-marquee { display: block; }
  fieldmark-button, fieldmark-select {
    display: inline-block; box-sizing: border-box; padding: 1px 6px; border: 1px solid #8888;
  }
  fieldmark-button { text-align: center; }
  fieldmark-select { max-height: 2.5em; overflow: auto; vertical-align: middle; }
  fieldmark-video, fieldmark-audio, fieldmark-canvas, [hidden], [data-fieldmark-look="hidden"] { display: none; }
  @media (min-width: 1200px) { [data-fieldmark-look="narrow"] { display: none; } }

  * {
    -webkit-user-select: text !important; user-select: text !important; -webkit-user-drag: none !important;
    -webkit-user-modify: read-only !important; pointer-events: auto !important; cursor: auto !important;
    scroll-behavior: auto !important; scroll-snap-type: none !important;
  }
  *, ::before, ::after {
    transition: none !important; animation-delay: 0s !important; animation-duration: 0s !important;
  }
  ::before, ::after, [data-fieldmark~="through"] { pointer-events: none !important; }
  html { overflow: auto !important; }
  body { overflow: visible !important; }
  html, body { opacity: 1 !important; visibility: visible !important; }

  [data-fieldmark~="displayed"] { display: block !important; }
  [data-fieldmark~="unfolded"] { display: revert !important; }
  [data-fieldmark~="visible"] { opacity: 1 !important; visibility: visible !important; transform: none !important; }
  [data-fieldmark~="gone"] { display: none !important; }
  [data-fieldmark~="unfixed"] { position: absolute !important; }
  [data-fieldmark~="in-flow"] { position: relative !important; inset: auto !important; }
  [data-fieldmark~="unclipped"] { overflow: visible !important; height: auto !important; max-height: none !important; }
}`;
