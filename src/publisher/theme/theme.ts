import { basePathOf, linkTo } from "../../format/paths.ts";
import type { Appearance, Font } from "../config/appearance.ts";
import type { Config } from "../config/load.ts";
import type { OptionalKey } from "../config/optional-keys.ts";
import { openTag } from "../html/tags.ts";
import type { SiteInfo } from "../site/site.ts";

/** The style and the head tags that all pages of a site share. */
export interface Theme {
  readonly site: SiteInfo;
  readonly social: Pick<Config["site"], "image" | "image_alt" | "twitter" | "same_as">;
  readonly headTags: readonly string[];
  readonly css: { readonly base: string; readonly theme: string };
  readonly highlightsCode: boolean;
}

/** What a source's pages look like where the config does not say. */
export interface ThemeDefaults extends Required<Pick<Appearance, "scheme" | "highlight">> {
  readonly css: string;
}

/** The config keys that shape a theme. */
export const THEME_KEYS: readonly OptionalKey[] = [
  "site.image",
  "site.image_alt",
  "site.twitter",
  "site.theme_color",
  "site.same_as",
  "scheme",
  "theme",
  "fonts",
  "foyer.highlight",
];

const ICON_PATHS = { icon: "/favicon.svg", "apple-touch-icon": "/apple-touch-icon.png" };

export function hrefOf(site: SiteInfo, path: string): string {
  return linkTo(basePathOf(site.url) + path);
}

function fontFace(site: SiteInfo, { family, src, weight, style }: Font): string {
  const name = JSON.stringify(family.replace(/^["']|["']$/g, ""));
  return `@font-face{font-family:${name};src:url("${hrefOf(site, src)}");font-weight:${weight};font-style:${style};font-display:swap}`;
}

export function createTheme(
  site: SiteInfo,
  config: Config,
  publicPaths: readonly string[],
  defaults: ThemeDefaults,
): Theme {
  const { scheme = defaults.scheme, highlight = defaults.highlight, theme, fonts } = config.appearance;
  const { theme_color: colour } = config.site;

  const headTags = [openTag("meta", { name: "color-scheme", content: scheme === "system" ? "light dark" : scheme })];
  if (colour) headTags.push(openTag("meta", { name: "theme-color", content: colour }));
  for (const [rel, path] of Object.entries(ICON_PATHS)) {
    if (publicPaths.includes(path)) headTags.push(openTag("link", { rel, href: hrefOf(site, path) }));
  }
  for (const { src, preload } of fonts) {
    if (preload)
      headTags.push(openTag("link", { rel: "preload", as: "font", href: hrefOf(site, src), crossorigin: "" }));
  }

  const fontFaces = fonts.map((font) => fontFace(site, font)).join("");
  const properties = theme.map(([name, value]) => `--${name}:${value}`).join(";");
  return {
    site,
    social: config.site,
    headTags,
    css: { base: defaults.css, theme: fontFaces + (properties && `:root{${properties}}`) },
    highlightsCode: highlight,
  };
}
