// Runs inside each page, in Chromium. It lists the page's text as passages, each with how a visitor comes by it:
// "visible", "revealed" by a control, or "optional", which a copy may keep or leave out.
(() => {
  const CONTROL = "a[href], button, summary, label, input, select, textarea, [role=button], [role=tab], [onclick]";
  const PANEL = "dialog, [popover], [role=tabpanel], [role=dialog], [role=menu], [role=tooltip], [hidden=until-found]";
  const NO_TEXT = "script, style, noscript, template, title, desc";
  const FALLBACK_HOLDER = "iframe, video, audio, canvas, object, select, datalist, textarea, math";
  const ICON_FONT = /icon|symbols|awesome/i;
  const LONGEST_LINK = 20;

  /** The elements that were drawn at any width or scroll position. */
  const seen = new WeakSet();

  function memoize(compute) {
    const results = new Map();
    return (key) => {
      if (!results.has(key)) results.set(key, compute(key));
      return results.get(key);
    };
  }

  const lengthOf = (node) => node.textContent.replace(/\s/g, "").length;

  function childrenOf(element) {
    const slotted = element.assignedNodes?.() ?? [];
    return slotted.length > 0 ? slotted : (element.shadowRoot ?? element).childNodes;
  }

  function isDrawn(element) {
    if (element.checkVisibility({ visibilityProperty: true })) return true;
    const parent = element.parentElement ?? element.getRootNode().host;
    return seen.has(parent) && getComputedStyle(element).display === "contents";
  }

  function noteDrawn(root) {
    for (const element of root.querySelectorAll("*")) {
      if (!seen.has(element) && isDrawn(element)) seen.add(element);
      if (element.shadowRoot) noteDrawn(element.shadowRoot);
    }
  }

  /** Scrolls down the page, since many sites show a section only when it comes into view. */
  async function look() {
    const MOST_SCREENS = 10;
    for (let screen = 0; screen < MOST_SCREENS; screen++) {
      const top = screen * innerHeight;
      if (top > document.documentElement.scrollHeight) break;
      scrollTo({ top, behavior: "instant" });
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 20)));
    }
    noteDrawn(document);
  }

  /** The names in the attributes by which a control can point at a panel. */
  function namesInControls() {
    const names = new Set();
    for (const element of document.querySelectorAll("body *")) {
      for (const { name, value } of element.attributes) {
        const isPointer = /^(?:aria-controls|data-|on|popovertarget|commandfor)/.test(name);
        const isAnchor = name === "href" && /^(?:#|javascript:)/.test(value);
        if (!isPointer && !isAnchor) continue;
        if (!isClickable(element)) continue;
        for (const word of value.match(/[\w-]+/g) ?? []) names.add(word);
      }
    }
    return names;
  }

  function isClickable(element) {
    return element.matches(CONTROL) || getComputedStyle(element).cursor === "pointer";
  }

  function isToggle(element) {
    if (!element) return false;
    if (isClickable(element)) return true;
    return [...element.children].some((child) => lengthOf(child) === lengthOf(element) && isToggle(child));
  }

  /** A tab or a slide has a sibling of its own kind that is on show. */
  function isOneOfASet(element) {
    const isAlike = (other) => other.tagName === element.tagName && other.classList.contains(element.classList[0]);
    return [...(element.parentElement?.children ?? [])].some((other) => seen.has(other) && isAlike(other));
  }

  function isOverlay(element) {
    return getComputedStyle(element).position === "fixed" && [...element.querySelectorAll("*")].some(isClickable);
  }

  /** A section that keeps its room in the page is waiting for an entrance animation. */
  function keepsItsRoom(element) {
    return element.checkVisibility() && /^(?:static|relative)$/.test(getComputedStyle(element).position);
  }

  function canBeRevealed(element, controlled) {
    if (keepsItsRoom(element)) return true;
    if (element.matches(PANEL) || element.parentElement?.matches("details")) return true;
    if (controlled.has(element.id) || isOneOfASet(element) || isOverlay(element)) return true;
    return isToggle(element.previousElementSibling) || isToggle(element.nextElementSibling);
  }

  /** A phone number, an e-mail address or a whole card of prose is content, though it is a link. */
  const isNavigationLink = memoize((element) => {
    if (!element.matches("a[href]") || /^(?:tel|mailto):/i.test(element.getAttribute("href"))) return false;
    return element.textContent.trim().split(/\s+/).length <= LONGEST_LINK;
  });

  const isMostlyLinks = memoize((element) => {
    const links = [...element.querySelectorAll("a")].filter(isNavigationLink);
    return links.reduce((sum, link) => sum + lengthOf(link), 0) > lengthOf(element) / 2;
  });

  function isBesideLinks(element) {
    if (element.closest("nav, [role=navigation]")) return true;
    let group = element;
    while (group && !group.querySelector("a[href]")) group = group.parentElement;
    return group !== null && isMostlyLinks(group);
  }

  /** What an image, icon or control says in place of text. */
  function nameOf(element) {
    const label = element.getAttribute("aria-label");
    if (element.matches("input:is([type=submit], [type=button], [type=reset])")) return element.value;
    if (element.matches("select")) return element.selectedOptions[0]?.text;
    if (element.matches("input, textarea")) return element.placeholder || (element.labels?.length ? "" : label);
    if (element.closest("[aria-hidden=true]")) return "";
    if (element.matches("img")) return label ?? element.getAttribute("alt") ?? element.title;
    if (element.matches("svg")) return label ?? element.querySelector(":scope > title")?.textContent;
    if (element.matches("[role=img]")) return label;
    const isIcon = element.matches("i, span") && element.childElementCount === 0;
    if (!isIcon && !element.matches(CONTROL)) return "";
    const saysMore = /[\p{L}\p{N}]/u.test(element.textContent) || element.querySelector("img[alt]:not([alt=''])");
    return saysMore ? "" : (label ?? element.getAttribute("title"));
  }

  function optionalTextsOf(element) {
    const texts = ["aria-label", "title", "alt", "label", "alttext"].map((name) => element.getAttribute(name));
    if (element.matches("input:not([type=hidden])")) texts.push(element.value);
    if (element.matches("select, datalist")) texts.push(...[...element.options].map((option) => option.text));
    else if (element.matches(FALLBACK_HOLDER)) texts.push(element.textContent);
    return texts.filter(Boolean);
  }

  /** Icon ligatures, line numbers and the drawn twin of a formula are not words to a reader. */
  function isOrnament(element, style) {
    if (element.matches("[aria-hidden=true]") && element.previousElementSibling?.querySelector(":scope > math")) {
      return true;
    }
    if (element.childElementCount > 0) return false;
    if (ICON_FONT.test(style.fontFamily.split(",")[0])) return /^\s*\w+\s*$/.test(element.textContent);
    return style.userSelect === "none" && element.closest("pre") !== null && /^[\d\s]+$/.test(element.textContent);
  }

  function generatedText(element, pseudo) {
    const text = /^"([^"\\]*)"$/.exec(getComputedStyle(element, pseudo).content)?.[1] ?? "";
    return /\p{L}{2}/u.test(text) ? text : "";
  }

  function readPassages() {
    const controlled = namesInControls();
    const passages = [];
    let open = null;

    function addText(text, { access, block, inLink }) {
      if (access === "hidden") return;
      if (open?.access !== access) {
        if (!text.trim()) return;
        open = { text: "", access, block, unlinked: "" };
        passages.push(open);
      }
      open.text += text;
      if (!inLink) open.unlinked += text;
    }

    function addPassage(text, context) {
      if (!text) return;
      open = null;
      addText(text, context);
      open = null;
    }

    function accessOf(element, style, inherited) {
      if (inherited === "optional") return inherited;
      if (seen.has(element)) return isOrnament(element, style) ? "optional" : "visible";
      if (inherited === "revealed") return inherited;
      const canOpen = inherited === "visible" ? canBeRevealed(element, controlled) : controlled.has(element.id);
      return canOpen || element.matches(PANEL) ? "revealed" : "hidden";
    }

    function visit(element, outer) {
      if (element.matches(NO_TEXT)) return;
      const style = getComputedStyle(element);
      const isBlock = element.matches("br") || !/^(?:inline|contents|ruby)/.test(style.display);
      const context = {
        access: accessOf(element, style, outer.access),
        block: isBlock ? element : outer.block,
        inLink: outer.inLink || isNavigationLink(element),
      };
      if (isBlock) open = null;
      if (context.access !== "hidden") {
        addPassage(nameOf(element), { ...context, block: element });
        for (const text of optionalTextsOf(element)) passages.push({ text, access: "optional", block: element });
      }
      if (element.matches(FALLBACK_HOLDER)) {
        open = null;
        return;
      }
      if (context.access === "visible") addPassage(generatedText(element, "::before"), context);
      // Controls side by side read as separate words, whatever their display.
      const standsApart = style.display !== "inline" && element.matches(CONTROL);
      if (standsApart) open = null;
      for (const child of childrenOf(element)) {
        if (child.nodeType === Node.TEXT_NODE) addText(child.data, context);
        else if (child.nodeType === Node.ELEMENT_NODE) visit(child, context);
      }
      if (context.access === "visible") addPassage(generatedText(element, "::after"), context);
      if (isBlock || standsApart) open = null;
    }

    visit(document.body, { access: "visible", block: document.body, inLink: false });
    return passages.map(({ text, access, block, unlinked = text }) => ({
      text,
      access,
      unlinked,
      besideLinks: access !== "optional" && isBesideLinks(block),
      isIconButton: block.matches("button, [role=button]") && text === nameOf(block),
      inCell: block.matches("td, th") || block.matches(":is(td, th) :is(img, svg, i, span)"),
    }));
  }

  /** All that the file says before any script runs, seen or not. */
  function sourceText(html) {
    const { body } = new DOMParser().parseFromString(html, "text/html");
    for (const script of body.querySelectorAll("script, style")) script.remove();
    const names = [...body.querySelectorAll("*")].flatMap((element) =>
      ["alt", "aria-label", "title", "placeholder", "value"].map((name) => element.getAttribute(name) ?? ""),
    );
    return `${body.textContent}\n${names.filter(Boolean).join("\n")}`;
  }

  async function read() {
    const file = await (await fetch(location.href)).arrayBuffer();
    const source = sourceText(new TextDecoder(document.characterSet).decode(file));
    const neighbours = [...document.querySelectorAll("link:is([rel=prev], [rel=next], [rel=up], [rel=home])")];
    return {
      title: document.title,
      neighbours: neighbours.map((link) => link.title),
      lang: document.documentElement.lang,
      passages: readPassages(),
      source,
    };
  }

  window.fidelityBench = { look, read };
})();
