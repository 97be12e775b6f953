// Gives the page as HTML that looks the same without scripts, or null if that is longer than `mostCharacters`.
([noteName, note, mostCharacters]) => {
  // Copies in a document without a window load nothing and run no custom element's code.
  const inert = document.implementation.createHTMLDocument();
  const shadowStyles = new Set();
  const BLOCKS = "address, article, blockquote, div, dl, figure, footer, h1, h2, h3, h4, h5, h6, header, hr, ol, p, " +
    "section, table, ul";

  function rulesOf(sheet) {
    try {
      return [...sheet.cssRules].map((rule) => rule.cssText).join("\n");
    } catch {
      return "";
    }
  }

  function styleElement(css) {
    const style = inert.createElement("style");
    style.textContent = css.replace(/<\/style/gi, "<\\/style");
    return style;
  }

  // A shadow root's content goes into its host, so its styles must be kept from the rest of the page.
  function noteShadowStyles(host) {
    const sheets = [...host.shadowRoot.styleSheets, ...host.shadowRoot.adoptedStyleSheets];
    const css = sheets.map(rulesOf).join("\n").replace(/:host\(([^)]*)\)/g, ":scope$1").replace(/:host\b/g, ":scope");
    if (css.trim()) shadowStyles.add(`@scope (${CSS.escape(host.localName)}) {\n${css}\n}`);
  }

  function shownChildren(element) {
    if (element.shadowRoot) return element.shadowRoot.childNodes;
    const assigned = element.localName === "slot" ? element.assignedNodes() : [];
    return assigned.length ? assigned : element.childNodes;
  }

  // Scripts can nest what HTML cannot. Read back, a block would end its paragraph, and a link the link around it.
  function writableName(element) {
    if (element.localName === "p" && element.querySelector(BLOCKS)) return "div";
    if (element.localName === "a" && element.parentElement?.closest("a")) return "span";
    return element.localName;
  }

  function copyOfElement(element) {
    let copy = inert.importNode(element, element.localName === "template");
    if (writableName(element) !== element.localName) {
      copy = inert.createElement(writableName(element));
      for (const attribute of element.attributes) copy.setAttributeNode(inert.importNode(attribute));
    }
    if (element.shadowRoot) noteShadowStyles(element);
    if (element.getRootNode() !== document && getComputedStyle(element).display === "none") {
      copy.setAttribute("style", "display: none");
    }
    if (element.matches("input[type=password]")) copy.removeAttribute("value");
    if (element.matches("option")) copy.toggleAttribute("selected", element.selected);
    return copy;
  }

  function isLeftOut(element) {
    const isShadowStyle = element.matches("style, link") && element.getRootNode() !== document;
    return isShadowStyle || element.matches("noscript, meta[charset], meta[http-equiv=content-type i]");
  }

  const root = copyOfElement(document.documentElement);
  const unfinished = [[document.documentElement, root]];
  while (unfinished.length) {
    const [element, copy] = unfinished.pop();
    for (const child of shownChildren(element)) {
      if (child.nodeType === Node.TEXT_NODE) {
        copy.append(child.data);
      } else if (child.nodeType !== Node.ELEMENT_NODE || isLeftOut(child)) {
        continue;
      } else if (child.localName === "style" && child.sheet && !child.textContent.trim()) {
        // Styling libraries put their rules straight into the sheet of an empty element.
        copy.append(styleElement(rulesOf(child.sheet)));
      } else {
        unfinished.push([child, copy.appendChild(copyOfElement(child))]);
      }
    }
  }

  root.setAttribute(noteName, note);
  const head = root.querySelector("head") ?? root;
  head.insertAdjacentHTML("afterbegin", '<meta charset="utf-8">');
  head.append(...[...document.adoptedStyleSheets.map(rulesOf), ...shadowStyles].map(styleElement));
  const html = (document.compatMode === "BackCompat" ? "" : "<!DOCTYPE html>\n") + root.outerHTML;
  return html.length > mostCharacters ? null : html;
}
