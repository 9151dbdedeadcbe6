import { BASE, page } from "./command.ts";
import { png } from "./media.ts";

export const BOOKING = { name: "Guest", party_size: 2, date: "2027-03-05", time: "19:30" };

export function bookTable(endpoint, extra = {}) {
  const input = { name: "string", party_size: "number", date: "date", time: "time", notes: "string?" };
  return { description: "Book a table for dinner.", input, endpoint, ...extra };
}

export function siteWithAction(endpoint, extra = {}) {
  return { "routes/index.md": "# Home", "mira.config.json": { actions: { book_table: bookTable(endpoint, extra) } } };
}

/** A project with one of everything. */
export function kettleSite(config = {}) {
  return {
    "mira.config.json": {
      site: { title: "Kettle", description: "All about kettles.", url: BASE },
      collections: { teas: { fields: { title: "string", price: "number", tags: "string[]?", cost: "number?" } } },
      ...config,
    },
    "routes/index.md": page({ title: "Kettle" }, "Welcome. See [how to boil](/guide/boil/)."),
    "routes/guide/boil.md": page(
      { title: "Boiling", description: "From cold to hot." },
      'Fill it first.\n\n## Filling\n\nUse fresh water.\n\n![A steel kettle](pic.png "On the hob")\n\n### Level\n\nCover the element.\n\n## Descaling\n\nVinegar removes limescale. See [the seal](../lid/#seal).',
    ),
    "routes/guide/lid.md": page({ title: "The lid" }, "## Seal\n\nReplace the rubber ring yearly."),
    "routes/guide/pic.png": png(40, 30),
    "routes/teas/[slug].mira": "<h1>{{ entry.title }}</h1><p>{{ entry.price }}</p><slot />",
    "content/teas/assam.md": page({ title: "Assam", price: 9, tags: ["black", "Strong"], cost: 3.25 }, "Malty."),
    "content/teas/sencha.md": page({ title: "Sencha", price: 14.5, tags: ["green"] }, "Grassy."),
    "content/teas/yunnan.md": page({ title: "Yunnan", price: 100 }, "Golden."),
    "content/tips/warm.md": page({ title: "Warm the pot" }, "Swirl hot water in it."),
    "data/opening-hours.yaml": "days:\n  - { name: Monday, opens: 09:00 }\n  - { name: Friday, opens: 17:30 }\n",
  };
}
