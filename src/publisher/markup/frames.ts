import { type Attributes, escapeHtml, openTag } from "../html/tags.ts";
import type { HtmlAndCopy } from "../markdown/render.ts";
import { escapeInline, linkTarget } from "../markdown/syntax.ts";
import type { Size } from "../site/assets.ts";

/** A picture or a video, with its addresses resolved. */
export interface Frame {
  readonly src: string;
  readonly alt: string;
  readonly caption?: string;
  readonly credit?: string;
  readonly size?: Size;
  readonly isVideo: boolean;
  readonly poster?: string;
  readonly zoom?: boolean;
  /** Whether it is inside a sentence, where a `<figure>` is not allowed. */
  readonly inline?: boolean;
}

export function sizeAttributes(size: Size | undefined): Attributes {
  return size ? { width: String(size.width), height: String(size.height) } : {};
}

function frameHtml({ src, alt, caption, credit, size, isVideo, poster, zoom, inline }: Frame): string {
  const common = { ...sizeAttributes(size), title: inline ? caption : undefined };
  const media = isVideo
    ? `${openTag("video", { src, ...common, poster, "aria-label": alt || undefined, controls: "", preload: "metadata" })}</video>`
    : openTag("img", { src, alt, ...common, loading: "lazy", decoding: "async" });
  if (inline) return media;
  const words = [caption && escapeHtml(caption), credit && `<small>${escapeHtml(credit)}</small>`]
    .filter(Boolean)
    .join(" ");
  const body = zoom && !isVideo ? `${openTag("a", { href: src })}${media}</a>` : media;
  return `<figure class="mira-frame">${body}${words && `<figcaption>${words}</figcaption>`}</figure>`;
}

export function renderFrame(frame: Frame): HtmlAndCopy {
  const { src, alt, caption, credit, isVideo } = frame;
  const target = linkTarget(src, [caption, credit && `(${credit})`].filter(Boolean).join(" "));
  const label = escapeInline(alt.replace(/\s+/g, " ")).replaceAll("|", "\\|");
  return { html: frameHtml(frame), copy: isVideo ? `[${label || "Video"}](${target})` : `![${label}](${target})` };
}
