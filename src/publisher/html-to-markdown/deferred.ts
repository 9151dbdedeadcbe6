import { type ChildNode, type Element, isTag, isText } from "domhandler";
import { DomUtils } from "htmlparser2";
import { COMMENT_ATTRIBUTE, isScript, names, TRANSPARENT } from "../html/elements.ts";
import { asHidden, placeText } from "../html/placement.ts";
import {
  descendants,
  isInside,
  removeElement,
  removeText,
  replaceElement,
  setChildren,
  textContent,
} from "../html/tree.ts";
import { elementsById } from "../styles/controls.ts";
import { mediaSource } from "./inline.ts";

// Some markup is put in its place only as the browser loads the page. These do the same, with no script.

/** React streams a late part of the page into a hidden element, then calls one of these to move it to its placeholder. */
const STREAM_CALL = /\$R[CSR]\(\s*"([^"]+)"\s*,\s*"([^"]+)"/g;

/** The nodes after a placeholder, up to the comment that ends its boundary, are what shows until the content comes. */
function removeFallback(placeholder: Element): void {
  let depth = 0;
  for (let node = placeholder.next; node; node = node.next) {
    const comment = isTag(node) ? node.attribs[COMMENT_ATTRIBUTE] : undefined;
    if (comment === "/$" && depth-- === 0) return;
    if (comment !== undefined && comment !== "/$") depth++;
    const placement = asHidden("it shows only until the streamed content comes");
    if (isTag(node)) removeElement(node, placement);
    else if (isText(node)) removeText(node, placement);
  }
}

function placeStreamedContent(elements: readonly Element[]): boolean {
  const scripts = elements.filter(isScript).map((script) => DomUtils.textContent(script));
  const calls = scripts.flatMap((script) => [...script.matchAll(STREAM_CALL)]);
  const byId = calls.length > 0 ? elementsById(elements) : undefined;
  for (const [, first = "", second = ""] of calls) {
    const pair = [byId?.get(first), byId?.get(second)];
    const placeholder = pair.find((element) => element?.name === "template");
    const content = pair.find((element) => element !== placeholder);
    if (!placeholder || !content || isInside(placeholder, content)) continue;
    const opening =
      placeholder.prev && isTag(placeholder.prev) ? placeholder.prev.attribs[COMMENT_ATTRIBUTE] : undefined;
    if (opening === "$?" && content.attribs.id === second) removeFallback(placeholder);
    placeholder.name = TRANSPARENT;
    placeholder.attribs = {};
    setChildren(placeholder, content.children);
    content.children = [];
  }
  return calls.length > 0;
}

/** A declarative shadow root replaces its host's children, which show only where it has a slot for them. */
function attachShadowRoot(template: Element): void {
  const host = template.parent;
  if (!host || !isTag(host)) return;
  const slotNameOf = (node: ChildNode): string => (isTag(node) ? (node.attribs.slot ?? "") : "");
  let unassigned = host.children.filter((node) => node !== template);
  for (const slot of descendants(template).filter(({ name }) => name === "slot")) {
    const assigned = unassigned.filter((node) => slotNameOf(node) === (slot.attribs.name ?? ""));
    unassigned = unassigned.filter((node) => slotNameOf(node) !== (slot.attribs.name ?? ""));
    slot.name = TRANSPARENT;
    if (!assigned.some((node) => isTag(node) || textContent(node).trim())) continue;
    placeText(slot, asHidden("it is a slot's fallback, and the slot is filled"));
    setChildren(slot, assigned);
  }
  for (const node of unassigned) placeText(node, asHidden("its element's shadow root has no slot for it"));
  // These styles hold only inside the shadow root, so they must not be applied to the page.
  for (const style of descendants(template).filter(({ name }) => name === "style")) style.children = [];
  setChildren(host, template.children);
}

/** Returns whether it changed the tree. */
export function placeDeferredContent(elements: readonly Element[]): boolean {
  const shadowRoots = elements.filter(
    ({ name, attribs }) => name === "template" && (attribs.shadowrootmode ?? attribs.shadowroot) !== undefined,
  );
  // The innermost come first, so that an outer root does not take their slots for its own.
  for (const template of shadowRoots.toReversed()) attachShadowRoot(template);
  return placeStreamedContent(elements) || shadowRoots.length > 0;
}

/** Cloudflare hides an address from scrapers by XOR with its first byte, and its script undoes that. */
function decodeEmail(hex: string): string {
  const [key = 0, ...bytes] = (hex.match(/[\da-f]{2}/gi) ?? []).map((pair) => Number.parseInt(pair, 16));
  return new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte ^ key));
}

export function restoreEmail(element: Element): void {
  const { name, attribs } = element;
  if (attribs["data-cfemail"]) replaceElement(element, TRANSPARENT, decodeEmail(attribs["data-cfemail"]));
  else if (name === "a") {
    const inLink = /\/cdn-cgi\/l\/email-protection#([\da-f]+)$/i.exec(attribs.href ?? "")?.[1];
    if (inLink) attribs.href = `mailto:${decodeEmail(inLink)}`;
  }
}

/** A lazy image with no address of its own takes that of the plain one which follows it for visitors with no script. */
export function useNoscriptImage(noscript: Element): void {
  const image = descendants(noscript).find(({ name }) => name === "img");
  const before = DomUtils.prevElementSibling(noscript);
  const lazy = before?.name === "img" ? before : undefined;
  if (image && lazy && !mediaSource(lazy)) lazy.attribs.src = mediaSource(image) ?? "";
}

const COUNTER_ELEMENTS = names("span div b strong p h1 h2 h3 h4 h5 h6");
const COUNTER_ATTRIBUTES = /^data-(?:[a-z]+-)*(?:count|counter|to|target|end|stop|number|value|final)$/;

/** A counter starts at zero, and a script counts it up to the number in one of its attributes. */
export function useCounterValue(element: Element): void {
  const { name, attribs, children } = element;
  if (children.length > 1 || !COUNTER_ELEMENTS.has(name) || children.some(isTag)) return;
  const text = textContent(element).trim();
  if (text !== "0" && text !== "") return;
  const [attribute = "", value] =
    Object.entries(attribs).find(([key, number]) => COUNTER_ATTRIBUTES.test(key) && /^\d[\d,.]*$/.test(number)) ?? [];
  if (value === undefined) return;
  const isCounter = text === "0" || /count/i.test(attribute + (attribs.class ?? ""));
  if (isCounter) replaceElement(element, name, value, attribs);
}
