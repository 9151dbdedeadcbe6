import { childOf, isList, type Json, type JsonObject } from "../../core/json.ts";
import { publicUrl } from "../../format/paths.ts";
import { openTag } from "../html/tags.ts";
import type { Theme } from "./theme.ts";

/** What search engines and link previews are told of a page. */
export interface PageMetadata {
  readonly url: string;
  readonly title: string;
  readonly description?: string;
  readonly date?: string;
  readonly updated?: string;
  readonly author?: string;
  /** A path of the site, or a whole address. */
  readonly image?: string;
  readonly imageAlt?: string;
  readonly faq?: Json;
}

function questionsIn(faq: Json | undefined): JsonObject[] {
  return (isList(faq) ? faq : []).flatMap((item) => {
    const name = childOf(item, "q") ?? childOf(item, "question");
    const text = childOf(item, "a") ?? childOf(item, "answer");
    return name && text ? [{ "@type": "Question", name, acceptedAnswer: { "@type": "Answer", text } }] : [];
  });
}

function linkedData({ site, social }: Theme, page: PageMetadata, image: string | undefined): JsonObject[] {
  const { title, description, date, updated, author } = page;
  const url = site.url ? publicUrl(site.url, page.url) : undefined;
  const questions = questionsIn(page.faq);
  const article = {
    "@type": "Article",
    headline: title,
    description,
    url,
    image,
    datePublished: date,
    dateModified: updated,
    author: author && { "@type": "Person", name: author },
  };
  return [
    ...(page.url === "/" ? [{ "@type": "WebSite", name: site.title, url, sameAs: social.same_as }] : []),
    ...(date ? [article] : []),
    ...(questions.length > 0 ? [{ "@type": "FAQPage", mainEntity: questions }] : []),
  ];
}

/** Writes the tags for Open Graph, for the card on X, and for JSON-LD. */
export function metadataTags(theme: Theme, page: PageMetadata): string[] {
  const { site, social } = theme;
  const path = page.image || social.image;
  const alt = page.image ? page.imageAlt : social.image_alt;
  const image = path?.startsWith("/") ? publicUrl(site.url, path) : path;
  const properties = {
    "og:type": page.date ? "article" : "website",
    "og:title": page.title,
    "og:description": page.description ?? site.description,
    "og:site_name": site.title,
    "og:url": site.url && publicUrl(site.url, page.url),
    "og:image": image,
    "og:image:alt": image && alt,
    "article:published_time": page.date,
    "article:modified_time": page.updated,
  };
  const names = { author: page.author, "twitter:card": image && "summary_large_image", "twitter:site": social.twitter };
  return [
    ...Object.entries(properties).flatMap(([property, content]) =>
      content ? openTag("meta", { property, content }) : [],
    ),
    ...Object.entries(names).flatMap(([name, content]) => (content ? openTag("meta", { name, content }) : [])),
    ...linkedData(theme, page, image).map((data) => {
      const json = JSON.stringify({ "@context": "https://schema.org", ...data }).replaceAll("<", "\\u003c");
      return `<script type="application/ld+json">${json}</script>`;
    }),
  ];
}
