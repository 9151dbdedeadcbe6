import type { Emitter } from "../common/emitter.ts";

export const NO_JEKYLL_PATH = "/.nojekyll";

/** Without this empty file, GitHub Pages hides /_mira/. */
export const noJekyllEmitter: Emitter = {
  audience: "visitors",
  emit({ visitors }, output): void {
    if (visitors.needsNoJekyll) output({ path: NO_JEKYLL_PATH, text: "" });
  },
};
