import { built, page } from "../support/command.ts";

export function bookingAction(endpoint, more = {}) {
  return {
    description: "Book a table.",
    input: { name: "string", guests: { type: "integer", max: 8 } },
    endpoint,
    ...more,
  };
}

/** Builds a small site for a host. `config` is added to its own. */
export function builtFor(target, config = {}, files = {}) {
  const sources = {
    "routes/index.md": "# Home\n\nWelcome.",
    "routes/boil.md": "# Boiling\n\n## Descaling\n\nVinegar removes limescale.",
    "routes/de.md": page({ lang: "de" }, "Die Häuser."),
    "routes/quiet.md": page({ robots: "noindex" }, "Quiet."),
    "content/teas/assam.md": page({ title: "Assam", price: 4 }),
    "data/hours.json": { opens: "9:00" },
    "mira.config.json": {
      redirects: { "/old/": "/boil/" },
      actions: { book: bookingAction("https://api.example.test/b") },
      ...config,
    },
    ...files,
  };
  return built(sources, "--target", target);
}

export const MARKDOWN = { headers: { accept: "text/markdown, text/html;q=0.9" } };

export function linkIn({ text }) {
  return /^http\S+/m.exec(text)[0];
}
