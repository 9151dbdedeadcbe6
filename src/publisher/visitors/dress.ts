import { basePathOf, linkTo } from "../../format/paths.ts";
import type { Config } from "../config/load.ts";
import type { Font } from "../config/look.ts";
import { openTag } from "../html/tags.ts";
import type { SiteInfo } from "../site.ts";
import { BASE_STYLE, STOCK_STYLE } from "./styles.ts";

/** What every page of a site has for its visitors. */
export interface Dress {
  readonly site: SiteInfo;
  readonly social: Pick<Config["site"], "image" | "image_alt" | "twitter" | "same_as">;
  /** For the head. */
  readonly tags: readonly string[];
  readonly css: { readonly base: string; readonly theme: string };
  readonly highlights: boolean;
}

export function hrefOf(site: SiteInfo, path: string): string {
  return linkTo(basePathOf(site.url) + path);
}

function fontFace(site: SiteInfo, { family, src, weight, style }: Font): string {
  const name = JSON.stringify(family.replace(/^["']|["']$/g, ""));
  return `@font-face{font-family:${name};src:url("${hrefOf(site, src)}");font-weight:${weight};font-style:${style};font-display:swap}`;
}

export function dressOf(site: SiteInfo, config: Config, publicPaths: readonly string[], isProject: boolean): Dress {
  const { scheme = isProject ? "dark" : "system", highlight = isProject, theme, fonts } = config.look;
  const { theme_color: colour } = config.site;
  const icons = Object.entries({ icon: "/favicon.svg", "apple-touch-icon": "/apple-touch-icon.png" });
  const properties = theme.map(([name, value]) => `--${name}:${value}`).join(";");
  return {
    site,
    social: config.site,
    tags: [
      openTag("meta", { name: "color-scheme", content: scheme === "system" ? "light dark" : scheme }),
      ...(colour ? [openTag("meta", { name: "theme-color", content: colour })] : []),
      ...icons.flatMap(([rel, path]) =>
        publicPaths.includes(path) ? openTag("link", { rel, href: hrefOf(site, path) }) : [],
      ),
      ...fonts.flatMap(({ src, preload }) =>
        preload ? openTag("link", { rel: "preload", as: "font", href: hrefOf(site, src), crossorigin: "" }) : [],
      ),
    ],
    css: {
      base: BASE_STYLE + (isProject ? STOCK_STYLE : ""),
      theme: fonts.map((font) => fontFace(site, font)).join("") + (properties && `:root{${properties}}`),
    },
    highlights: highlight,
  };
}
