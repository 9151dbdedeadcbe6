import type { Findings } from "../site/findings.ts";
import type { Config } from "./load.ts";

const SHAPES_OUR_HTML = "It shapes the HTML of `foyer build`. Set it in your own generator.";

/** The keys that only some sources use, each with a hint for the others. Every source honours all remaining keys. */
const OPTIONAL_KEYS = {
  "foyer.index": "It is for `foyer index`, and leaves nothing out of a build.",
  "foyer.data": "A plain folder of Markdown has no data files. Move the pages into routes/ to make it a project.",
  "site.image": SHAPES_OUR_HTML,
  "site.image_alt": SHAPES_OUR_HTML,
  "site.twitter": SHAPES_OUR_HTML,
  "site.theme_color": SHAPES_OUR_HTML,
  "site.same_as": SHAPES_OUR_HTML,
  scheme: SHAPES_OUR_HTML,
  theme: SHAPES_OUR_HTML,
  fonts: SHAPES_OUR_HTML,
  "foyer.highlight": SHAPES_OUR_HTML,
};

export type OptionalKey = keyof typeof OPTIONAL_KEYS;

export function warnOfUnusedKeys(
  config: Config,
  used: readonly OptionalKey[],
  command: string,
  findings: Findings,
): void {
  for (const [key, hint] of Object.entries(OPTIONAL_KEYS)) {
    const location = config.keyLocations.find((given) => given.key === key);
    if (!location || used.includes(key as OptionalKey)) continue;
    findings.warn({ code: "unsupported", ...location, message: `${command} does not use ${key}.`, hint });
  }
}
