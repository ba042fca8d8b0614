// Seeded changes to a live page. `window.truth` is left as the element that a heal should find, or null.
// Returns the handle of the element that has the new name.
({ handle, changes, name, seed }) => {
  let element = window.__pagewitness.elementOf(handle);
  let named = null;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const madeUp = () => Math.floor(random() * 36 ** 6).toString(36);
  const setId = (id) => {
    for (const label of [...(element.labels ?? [])]) if (label.htmlFor) label.htmlFor = id;
    element.id = id;
  };
  const setText = (holder) => {
    const walker = document.createTreeWalker(holder, NodeFilter.SHOW_TEXT);
    const texts = [];
    while (walker.nextNode()) if (walker.currentNode.data.trim() && !walker.currentNode.parentElement.closest("select")) texts.push(walker.currentNode);
    const first = texts.find((text) => text.parentElement.checkVisibility({ visibilityProperty: true })) ?? texts[0];
    for (const text of texts) text.data = text === first ? name : "";
    if (!texts.length && holder.matches("label")) holder.querySelector("img")?.setAttribute("alt", name);
  };
  const ways = {
    reword() {
      named = element;
      // Scripts keep copies of the wording, and would put it back.
      const wording = element.textContent.trim();
      for (const [key, value] of Object.entries(element.dataset)) if (wording && value === wording) element.dataset[key] = name;
      if (element.hasAttribute("aria-label")) {
        element.setAttribute("aria-label", name);
        if (element.matches("a, button")) setText(element);
      } else if (element.matches("input[type=submit]")) element.value = name;
      else if (element.placeholder && !element.labels.length) element.placeholder = name;
      else setText(element.labels?.[0] ?? element);
    },
    // As a move to generated class names does, for the whole page.
    restyle() {
      const all = [...document.body.querySelectorAll("[class]")].filter((each) => each.matches("a, button, input, select, textarea, label"));
      for (const each of all) if (each.checkVisibility()) each.setAttribute("class", `css-${madeUp()}`);
      if (element.id) setId(`f-${madeUp()}`);
    },
    wrap() {
      for (let count = 0; count < 2; count++) {
        const wrapper = document.createElement("span");
        element.replaceWith(wrapper);
        wrapper.append(element);
      }
    },
    shift() {
      document.body.style.padding = `${Math.round(40 + random() * 120)}px 0 0 ${Math.round(random() * 150)}px`;
    },
    // It changes places with the others of its group.
    move() {
      let block = element;
      const hasOthers = (each) => [...each.querySelectorAll("a, button, input, select, textarea")].some((other) => other !== element && other.checkVisibility());
      while (!hasOthers(block.parentElement)) block = block.parentElement;
      if (block.nextElementSibling) block.parentElement.append(block);
      else block.parentElement.prepend(block);
    },
    // A link becomes a button, and a button a link.
    retag() {
      if (!element.matches("a, button, input[type=submit]")) return;
      const old = element;
      named = element = document.createElement(old.localName === "a" ? "button" : "a");
      element.setAttribute(...(old.localName === "a" ? ["type", "button"] : ["href", "#"]));
      element.textContent = name;
      element.onclick = (event) => (event.preventDefault(), old.click());
      old.after(element);
      old.style.display = "none";
    },
    remove() {
      const row = element.closest("tr");
      for (const label of [...(element.labels ?? [])]) label.remove();
      (row ?? element).remove();
      element = null;
    },
    // Another control, which does something else, takes its place and keeps its looks.
    imitate() {
      const other = element.cloneNode(true);
      element.replaceWith(other);
      element = other;
      const code = name.toLowerCase().replace(/\W+/g, "_");
      if (other.id) setId(code);
      if (other.name) other.name = code;
      // A framework would otherwise give the copy the behaviour of the original.
      for (const binding of ["data-action", "data-controller", "data-reactid", "aria-controls"]) other.removeAttribute(binding);
      other.addEventListener("click", (event) => event.stopPropagation());
      if (other.matches("a")) other.href = `/${code}/`;
      if (other.matches("button, input[type=submit]")) other.onclick = (event) => (event.preventDefault(), fetch(`/${code}/`, { method: "POST" }));
      ways.reword();
      element = null;
    },
    // The look-alike sends nothing, and only brings up a panel of its own.
    quieten() {
      if (named.matches("a")) named.href = "#";
      named.onclick = (event) => {
        event.preventDefault();
        const panel = document.body.appendChild(document.createElement("div"));
        for (const [tag, text] of [["h2", name], ["button", "Save"], ["button", "Close"]]) panel.appendChild(document.createElement(tag)).textContent = text;
      };
    },
  };
  const wasRaised = getComputedStyle(element).position === "relative";
  for (const change of changes) ways[change]();
  // A redesign would not leave it under its neighbours.
  if (wasRaised && named && getComputedStyle(named).position === "static") named.style.position = "relative";
  window.truth = element;
  return named && JSON.parse(window.__pagewitness.adopt(named)).handle;
};
