import { expect } from "vitest";
import { browserTest, openPage } from "../support/browser.ts";
import { folder, page as markdown } from "../support/command.ts";
import { startDev } from "../support/dev.ts";

const SITE = {
  "mira.config.json": {
    collections: { dishes: { fields: { title: "string", vegetarian: "boolean", spice_level: "string" } } },
  },
  "routes/index.md": "<mira-search />",
  "routes/care.md": "# Care\n\n## Cleaning\n\n### Descaling\n\nVinegar removes limescale.",
  "routes/lid.md": "# The lid\n\nReplace the gasket yearly.",
  "routes/pt_BR/index.md": markdown({ lang: "pt-BR" }, "<mira-search />"),
  "routes/pt_BR/care.md": markdown({ lang: "pt-BR" }, "# Cuidados\n\nOs ácidos removem o limescale."),
  "routes/dishes/[slug].mira": "<h1>{{ entry.title }}</h1><slot />",
  "content/dishes/dal.md": markdown({ title: "Dal", vegetarian: true, spice_level: "mild" }, "Lentils."),
  "content/dishes/stew.md": markdown({ title: "Stew", vegetarian: false, spice_level: "hot" }, "Beef."),
};

async function openBox(path) {
  const { site } = await startDev(folder(SITE));
  const { page, errors } = await openPage();
  await page.goto(site + path);
  const shown = () => page.locator("mira-search li").allInnerTexts();
  return { page, errors, shown, box: page.getByRole("searchbox") };
}

browserTest("a hit shows its section's headings, and no field's name", async () => {
  const { page, errors, shown, box } = await openBox("");
  await box.fill("vinegar");
  await expect.poll(shown).toEqual([expect.stringMatching(/^Care\s+› Cleaning › Descaling\s+Vinegar removes/)]);
  expect(await page.locator("mira-search a").getAttribute("href")).toMatch(/\/care\/#descaling$/);
  await box.fill("vegetarian");
  await expect.poll(shown).toEqual([expect.stringMatching(/^Dal.*mild/s)]);
  expect((await shown())[0]).not.toMatch(/spice|true/i);
  expect(errors).toEqual([]);
});

browserTest("a second search starts afresh, and the box shows that it is working", async () => {
  const { page, shown, box } = await openBox("");
  await box.fill("vinegar");
  await expect.poll(shown).toEqual([expect.stringContaining("Care")]);
  await box.blur();
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await page.keyboard.press("/");
  await page.keyboard.type("gasket");
  expect([await box.inputValue(), await shown()]).toEqual(["gasket", ["Searching…"]]);
  await page.clock.resume();
  await expect.poll(shown).toEqual([expect.stringContaining("The lid")]);
});

browserTest("on a translated page, hits are in its language if there are any", async () => {
  const { errors, shown, box } = await openBox("pt_BR/");
  await box.fill("limescale");
  await expect.poll(shown).toEqual([expect.stringContaining("Cuidados")]);
  await box.fill("acido");
  await expect.poll(shown).toEqual([expect.stringContaining("Cuidados")]);
  await box.fill("gasket");
  await expect.poll(shown).toEqual([expect.stringContaining("The lid")]);
  expect(errors).toEqual([]);
});
