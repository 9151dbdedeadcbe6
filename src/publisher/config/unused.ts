import type { Findings } from "../findings.ts";
import type { Config } from "./load.ts";

const FOR_OUR_HTML = "It shapes the HTML of `foyer build`. Set it in your own generator.";

/** The keys that each command has no use for, with a hint. It honours all the others. */
const UNUSED_KEYS: Record<"build" | "index", Readonly<Record<string, string>>> = {
  build: { "foyer.index": "It is for `foyer index`, and leaves nothing out of a build." },
  index: {
    "site.image": FOR_OUR_HTML,
    "site.image_alt": FOR_OUR_HTML,
    "site.twitter": FOR_OUR_HTML,
    "site.theme_color": FOR_OUR_HTML,
    "site.same_as": FOR_OUR_HTML,
    scheme: FOR_OUR_HTML,
    theme: FOR_OUR_HTML,
    fonts: FOR_OUR_HTML,
    "foyer.highlight": FOR_OUR_HTML,
  },
};

export function warnOfUnusedKeys(config: Config, command: keyof typeof UNUSED_KEYS, findings: Findings): void {
  for (const [key, hint] of Object.entries(UNUSED_KEYS[command])) {
    const place = config.places.find((given) => given.key === key);
    if (place) findings.warn({ code: "unsupported", ...place, message: `foyer ${command} does not use ${key}.`, hint });
  }
}
