// Runs in a rendered page. Gives its buttons, links and fields as a visitor sees them: the elements, and what they are like.
(most) => {
  const FIELDS = "textarea, select, input:not([type=button], [type=submit], [type=image], [type=reset], [type=checkbox], [type=radio])";
  const BUTTONS = "a, button, input, summary, [onclick], [role=button], [role=tab], [role=option], [role=menuitem], [role=combobox]";
  const NEVER = "[type=password], [type=file], :disabled, [aria-disabled=true], .disabled, .disabled > *";
  const elements = [];

  const looksPressable = (element) => getComputedStyle(element).cursor === "pointer";
  const isSeen = (element) => element.checkVisibility({ visibilityProperty: true }) && element.getBoundingClientRect().width > 1;
  // A styled tick box is hidden, and pressed by its label.
  const isTickLabel = (element) => ["checkbox", "radio"].includes(element.control?.type) && !isSeen(element.control);

  function collect(parent, isWithinControl) {
    for (const element of parent.children) {
      const isControl = element.matches(`${FIELDS}, ${BUTTONS}`) || isTickLabel(element) || (!isWithinControl && looksPressable(element));
      if (isControl && isSeen(element) && !element.matches(NEVER)) elements.push(element);
      collect(element, isWithinControl || isControl);
      if (element.shadowRoot) collect(element.shadowRoot, isWithinControl || isControl);
    }
  }

  function wordsOf(element) {
    const label = element.labels?.[0]?.cloneNode(true);
    label?.querySelector("select, textarea")?.remove();
    const own = element.matches(FIELDS) ? "" : element.innerText || (element.matches("[type=button], [type=submit]") && element.value);
    // An icon font's own characters mean nothing outside the page.
    const texts = [own, label?.textContent, element.ariaLabel, element.placeholder, element.title, element.querySelector("img")?.alt];
    return texts.map((text) => (text || "").replace(/[\p{Private_Use}\s]+/gu, " ").trim()).find(Boolean) ?? "";
  }

  // Such as a cookie notice or an invitation to a newsletter, which a later visit may not get.
  function floats(element) {
    for (let around = element; around; around = around.parentElement ?? around.getRootNode().host) {
      if (around.matches("nav, header, [role=tablist]")) return false;
      if (around.matches("dialog, [role$=dialog]") || getComputedStyle(around).position === "fixed") return true;
      if (around !== document.body && /cookie|consent/i.test(around.id + around.getAttribute("class"))) return true;
    }
    return false;
  }

  function describe(element) {
    const { left, top, width, height } = element.getBoundingClientRect();
    return {
      words: wordsOf(element),
      id: element.id,
      name: element.getAttribute("name") ?? "",
      classes: [...element.classList].join(" "),
      is_field: element.matches(FIELDS),
      floats: floats(element),
      box: [left, top, width, height],
      choices: [...(element.options ?? [])].map((option) => option.label),
    };
  }

  if (document.body) collect(document.body, false);
  // The last ones are kept too, since the button that continues a list is among them.
  elements.splice(most / 2, Math.max(0, elements.length - most));
  return { elements, descriptions: elements.map(describe) };
}
