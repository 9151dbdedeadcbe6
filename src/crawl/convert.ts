import { MIMEType } from "node:util";
import type { Element } from "domhandler";
import { Failure } from "../core/problem.ts";
import { decodePath } from "../format/paths.ts";
import type { Conversion, ConversionContext } from "../publisher/convert/common/converter.ts";
import type { LinkedConverter } from "../publisher/convert/common/linked.ts";
import { linkedConverterFor } from "../publisher/convert/formats.ts";
import { DRAWN_BY_SCRIPT, htmlConverter, type ParsedHtml } from "../publisher/convert/html/converter.ts";
import { pdfConverter } from "../publisher/convert/pdf/converter.ts";
import { addressOf } from "../publisher/html/links.ts";
import { descendants } from "../publisher/html/tree.ts";
import { forbidsIndexing } from "../publisher/input/front-matter.ts";
import { type Sample, sampleOf } from "../publisher/sources/html-folder/survey.ts";
import type { Area } from "./area.ts";
import { barrierIn, controlsIn } from "./barriers.ts";
import { type CrawlRecord, noPage, type Outcome } from "./record.ts";
import * as refusals from "./refusals.ts";
import type { Resources } from "./resources.ts";
import type { Visit } from "./visitor.ts";

/** What the first pages of a crawl tell of the site. */
export type Survey = Pick<ConversionContext, "site" | "template">;

export interface Converted extends Pick<CrawlRecord, "links" | "outcome"> {
  readonly sample?: Sample;
}

const MAX_LINKS = 5000;

function mimeTypeOf({ answer }: Visit): MIMEType {
  try {
    return new MIMEType(answer.headers["content-type"] ?? "");
  } catch {
    return new MIMEType("application/octet-stream");
  }
}

/** The rules in X-Robots-Tag that are for every robot or for Foyer. A rule for one robot begins with its name. */
function robotsHeaderOf({ answer }: Visit): string {
  const header = answer.headers["x-robots-tag"] ?? "";
  return header.replace(/\b(?!foyer|max-|unavailable_)[\w-]+:(?:(?![\w-]+:).)*/gi, "");
}

/** Turns a host's answers into pages, with the converters of `foyer index`. */
export class PageConverter {
  readonly #area: Area;
  readonly #resources: Resources;

  constructor(area: Area, resources: Resources) {
    this.#area = area;
    this.#resources = resources;
  }

  /** `surveyWith` gives the survey to convert by. It is handed the page's own sample, for a site that has no other. */
  async convert(visit: Visit, surveyWith: (sample: Sample | undefined) => Survey): Promise<Converted> {
    const { url, answer } = visit;
    const type = mimeTypeOf(visit);
    const start = new TextDecoder().decode(answer.body.subarray(0, 1000));
    const isUntyped = type.essence === "application/octet-stream";
    try {
      if (/html/.test(type.subtype) || (isUntyped && /^\s*</.test(start)))
        return await this.#convertHtml(visit, type.params.get("charset") ?? undefined, surveyWith);
      if (forbidsIndexing(robotsHeaderOf(visit))) return { links: [], outcome: noPage(refusals.noindex(url)) };
      const converter = start.startsWith("%PDF-") ? pdfConverter : linkedConverterFor(url.pathname);
      const outcome = converter && (await this.#convertDocument(visit, converter));
      return { links: [], outcome: outcome ?? noPage(refusals.noText(url, `Its type is ${type.essence}.`), false) };
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      return {
        links: [],
        outcome: noPage(refusals.noText(url, error.problems.map(({ message }) => message).join(" "))),
      };
    }
  }

  async #convertHtml(
    visit: Visit,
    charset: string | undefined,
    surveyWith: (sample: Sample | undefined) => Survey,
  ): Promise<Converted> {
    const { url, answer } = visit;
    const path = decodePath(url.pathname);
    const parsed = htmlConverter.parse(answer.body, path, charset);
    const elements = descendants(parsed.document);
    const base = URL.parse(parsed.head.base ?? "", url.href)?.href ?? url.href;
    const rules = `${robotsHeaderOf(visit)}, ${robotsMetaOf(elements)}`;
    const links = /\b(?:nofollow|none)\b/i.test(rules) ? [] : this.#linksIn(elements, base);
    if (forbidsIndexing(rules) && !parsed.head.refreshTo) return { links, outcome: noPage(refusals.noindex(url)) };

    const controls = controlsIn(elements);
    const sample = sampleOf(parsed, this.#area.pageUrlOf(url));
    await this.#resources.loadFor(elements, base);
    const conversion = this.#convertParsed(parsed, path, surveyWith(sample));
    const barrier = conversion.kind === "page" ? barrierIn(conversion.page, controls, url) : undefined;
    if (barrier) return { links: [], outcome: noPage(barrier) };
    return { links, sample, outcome: this.#outcomeOf(conversion, parsed, url) };
  }

  /** The page is converted as one of the whole host, since its stylesheets may lie outside the site's path. */
  #convertParsed(parsed: ParsedHtml, path: string, { site, template }: Survey): Conversion {
    return htmlConverter.convert(parsed, path, {
      site: { ...site, url: this.#area.origin },
      template,
      options: { drop: [], exclude: [] },
      resources: this.#resources,
    });
  }

  #outcomeOf(conversion: Conversion, { head }: ParsedHtml, url: URL): Outcome {
    if (conversion.kind === "left_out") {
      const { reason, isLoss } = conversion;
      return noPage(reason === DRAWN_BY_SCRIPT ? refusals.drawnByScript(url) : refusals.noText(url, reason), isLoss);
    }
    if (conversion.kind === "redirect") {
      const target = this.#area.resolve(head.refreshTo ?? "", url.href);
      if (target && this.#area.holds(target)) return { kind: "redirect", target: target.href };
      return noPage(refusals.redirectAway(url, head.refreshTo ?? ""));
    }
    const { page, losses, jsonLd, forms, siteWideText, words } = conversion;
    // The site's language may not be known yet, so each page keeps its own.
    return {
      kind: "page",
      page: { ...page, url: this.#area.pageUrlOf(url), lang: head.lang },
      losses,
      jsonLd,
      forms,
      siteWideText,
      words,
    };
  }

  async #convertDocument({ url, answer }: Visit, converter: LinkedConverter): Promise<Outcome | undefined> {
    const path = decodePath(url.pathname);
    // The files that a document refers to are not fetched, which its copy reports as losses.
    const files = new Map<string, null>();
    for (;;) {
      const parsed = converter.parse(answer.body, path.slice(1));
      const conversion = await converter.convert(parsed, path, { siteUrl: this.#area.origin, files });
      if (conversion.kind === "other_format") return undefined;
      if (conversion.kind === "lost") return noPage(refusals.noText(url, conversion.reason));
      if (conversion.kind === "page") {
        const page = { ...conversion.page, url: this.#area.pageUrlOf(url) };
        return { kind: "page", page, losses: conversion.losses, jsonLd: [] };
      }
      for (const file of conversion.files) files.set(file, null);
    }
  }

  /** Forms are never submitted, so only links and frames count. */
  #linksIn(elements: readonly Element[], base: string): string[] {
    const addresses = elements.flatMap((element) => {
      const address = /\bnofollow\b/i.test(element.attribs.rel ?? "") ? undefined : addressOf(element);
      const url = address && this.#area.resolve(address, base);
      return url && this.#area.holds(url) ? url.href : [];
    });
    return [...new Set(addresses)].slice(0, MAX_LINKS);
  }
}

function robotsMetaOf(elements: readonly Element[]): string {
  const metas = elements.filter(
    ({ name, attribs }) => name === "meta" && /^(?:robots|foyer)$/i.test(attribs.name ?? ""),
  );
  return metas.map(({ attribs }) => attribs.content).join(", ");
}
