import type { Element } from "domhandler";
import { DomUtils } from "htmlparser2";
import { childOf, isList, isObject, type Json } from "../../../core/json.ts";
import type { Call } from "./script-values.ts";

// Finds Swagger UI, Redoc, Scalar, RapiDoc and Stoplight Elements in a page, and the documents that they show.

export type ViewedDocument = { readonly address: string } | { readonly text: string };

export interface Viewer {
  /** The element that it draws into. */
  readonly mount: Element;
  /** Empty if only running the page's scripts could tell. */
  readonly documents: readonly ViewedDocument[];
}

/** Returns the text of one of the site's files, by an address on the page. */
export type ReadText = (address: string) => string | undefined;

/** A quick test: HTML that does not match has no viewer. */
export const MAY_HAVE_VIEWER =
  /<(?:redoc|rapi-doc|elements-api|swagger-ui)\b|<script[^<>]*(?:swagger|redoc|scalar|api-reference)|SwaggerUI|Redoc\.init|createApiReference/i;

const VIEWER_TAG = /^(?:redoc|rapi-doc(?:-mini)?|elements-api|swagger-ui)$/;
const VIEWER_CALL =
  /^SwaggerUI(?:Bundle)?$|^Redoc\.init$|\bcreateApiReference$|\.(?:loadSpec|apiDescription(?:Document|Url))$/;
/** Matches a script that sets up a viewer, or holds a document for one. */
const SETUP_SCRIPT =
  /\bSwaggerUI(?:Bundle)?\s*\(|\bRedoc\.init\s*\(|\bcreateApiReference\s*\(|\.loadSpec\s*\(|\.apiDescription\w+\s*=|\b(?:openapi|swagger)["']?\s*:\s*["'][23]/;
/** The viewers' own code, which would match too. */
const LIBRARY =
  /swagger-ui(?:-es)?(?:-bundle|-standalone-preset)?(?:\.min)?\.js|standalone(?:\.min)?\.js|rapidoc(?:-min)?\.js|web-components(?:\.min)?\.js/;

/** The options and attributes that hold a document or its address, or more options. */
const DOCUMENT_KEYS = [
  "spec",
  "content",
  "urls",
  "sources",
  "url",
  "spec-url",
  "apidescriptionurl",
  "apidescriptiondocument",
  "src",
];

function parseOptions(text: string | undefined): Json | undefined {
  try {
    return JSON.parse(text ?? "");
  } catch {
    return undefined;
  }
}

/** Reads a viewer's setting, which may be an address, a document, a list of those, or options that hold them. */
function documentsIn(setting: Json | undefined): ViewedDocument[] {
  if (typeof setting === "string") {
    if (!setting.trim()) return [];
    return /^\s*\{|\S\s*\n\s*\S/.test(setting) ? [{ text: setting }] : [{ address: setting }];
  }
  if (isList(setting)) return setting.flatMap(documentsIn);
  if (!isObject(setting)) return [];
  if (setting.openapi || setting.swagger) return [{ text: JSON.stringify(setting) }];
  return DOCUMENT_KEYS.map((key) => documentsIn(setting[key])).find((found) => found.length > 0) ?? [];
}

function viewerOfElement(element: Element): Viewer[] {
  const { name, attribs } = element;
  if (VIEWER_TAG.test(name)) return [{ mount: element, documents: documentsIn(attribs) }];
  if (name !== "script" || attribs.id !== "api-reference") return [];
  const settings = [attribs["data-url"], parseOptions(attribs["data-configuration"]), DomUtils.textContent(element)];
  return [{ mount: element, documents: settings.flatMap(documentsIn) }];
}

function viewerOfCall({ name, values }: Call, elements: readonly Element[], readText: ReadText): Partial<Viewer> {
  const [first, second, third] = values;
  const find = (selector: Json | undefined): Element | undefined =>
    elements.find(({ attribs }) => {
      const classes = attribs.class?.split(/\s+/).map((each) => `.${each}`) ?? [];
      return typeof selector === "string" && [`#${attribs.id}`, ...classes].includes(selector);
    });
  if (name.endsWith("createApiReference")) return { mount: find(first), documents: documentsIn(second ?? first) };
  if (!name.startsWith("SwaggerUI")) {
    const mount = find(third) ?? elements.find((element) => VIEWER_TAG.test(element.name));
    return { mount, documents: documentsIn(first) };
  }
  const configUrl = childOf(first, "configUrl");
  const configured = typeof configUrl === "string" ? documentsIn(parseOptions(readText(configUrl))) : [];
  return {
    mount: find(childOf(first, "dom_id") ?? childOf(first, "domNode") ?? "#swagger-ui"),
    documents: configured.length > 0 ? configured : documentsIn(first),
  };
}

export async function findViewers(elements: readonly Element[], readText: ReadText): Promise<Viewer[]> {
  const declared = elements.flatMap(viewerOfElement);
  const scripts = elements
    .filter(({ name, attribs }) => name === "script" && /^$|script|module/i.test(attribs.type ?? ""))
    .filter(({ attribs }) => !LIBRARY.test(attribs.src ?? ""))
    .map((script) => (script.attribs.src ? readText(script.attribs.src) : DomUtils.textContent(script)) ?? "")
    .filter((script) => SETUP_SCRIPT.test(script));
  if (scripts.length === 0) return declared;

  const { callsIn } = await import("./script-values.ts");
  const called = callsIn(scripts, VIEWER_CALL).map((call) => viewerOfCall(call, elements, readText));
  // A script that all pages share may set up a viewer that only one of them has.
  const viewers = [
    ...declared,
    ...called.flatMap(({ mount, documents = [] }) => (mount ? [{ mount, documents }] : [])),
  ];
  const mounts = new Set(viewers.map(({ mount }) => mount));
  return [...mounts].map((mount) => ({
    mount,
    documents: viewers.flatMap((viewer) => (viewer.mount === mount ? viewer.documents : [])),
  }));
}
