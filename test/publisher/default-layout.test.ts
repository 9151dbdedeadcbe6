import { expect, test } from "vitest";
import { browserTest, openPage } from "../support/browser.ts";
import { BASE, built, folder, page as markdown, save } from "../support/command.ts";
import { startDev } from "../support/dev.ts";

const LONG = "A line of text.\n\n".repeat(60);
const MANUAL = {
  "mira.config.json": { site: { url: BASE } },
  "README.md": "# Kettle\n\nSee [the care guide](care).",
  "care/10-store.md": "# Storing <b>\\<dry></b>",
  "care/2-descale.md": `# Descaling\n\n## Vinegar\n\n${LONG}## Rinsing\n\nLimescale goes.\n\n\`\`\`\n${"wide ".repeat(60)}\n\`\`\``,
  "care/parts/index.md": "# Spare parts",
  "care/parts/A.very.long.name.with.no.place.at.which.to.break.a.line.md": "Lid",
  "care/hidden.md": markdown({ robots: "noindex" }, "# Zanzibar"),
  "secret/soon.md": markdown({ draft: true }, "# Zanzibar"),
};

test("each folder has a page for visitors, which lists only public pages and is none of the agents'", async () => {
  const { files } = await built(MANUAL, "--strict");
  const listed = (path) => [...files[path].split("<main")[1].matchAll(/<li><a[^>]*>(.*?)</g)].map(([, title]) => title);
  expect(listed("index.html")).toEqual(["care"]);
  expect(listed("care/index.html")).toEqual(["Spare parts", "Descaling", "Storing &lt;dry&gt;"]);
  expect(Object.keys(files).filter((path) => /^secret|^care\.md/.test(path))).toEqual([]);
});

for (const width of [1280, 360]) {
  browserTest(`a visitor browses and searches a folder of Markdown, ${width} pixels wide`, async () => {
    const { site } = await startDev(folder(MANUAL));
    const { page, errors } = await openPage({ viewport: { width, height: 700 } });
    const follow = async (name, title) => {
      await page.getByRole("navigation", { name }).getByRole("link", { name: title }).click();
      await page.waitForLoadState();
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
    };
    await page.goto(site);
    await follow("In this section", "care");
    await follow("In this section", "Spare parts");
    await follow("In this section", "A.very.long");
    await follow("Breadcrumbs", "care");
    await follow("In this section", "Descaling");
    if (width < 1000) await page.getByText("On this page").click();
    await follow("On this page", "Rinsing");
    expect((await page.getByRole("heading", { name: "Rinsing" }).boundingBox()).y).toBeLessThan(700);

    await page.goto(site);
    await page.getByRole("searchbox").fill("limescale");
    const hit = page.getByRole("search").getByRole("link").first();
    expect((await hit.boundingBox()).x).toBeGreaterThanOrEqual(0);
    await hit.click();
    await page.waitForURL(`${site}care/2-descale/#rinsing`);
    expect(errors).toEqual([]);
  });
}

browserTest("under foyer dev, a broken file fails its own page and leaves the others readable", async () => {
  const root = folder({ "a.md": "<!--@include: part.txt-->", "part.txt": "First", "b/README.md": "---\na: b: c\n---" });
  const { site } = await startDev(root);
  const statuses = await Promise.all(["a/", "b/", "none/"].map(async (path) => (await fetch(site + path)).status));
  expect(statuses).toEqual([200, 500, 404]);
  expect(await (await fetch(`${site}b/`)).text()).toContain("b/README.md:2");

  const { page } = await openPage({ viewport: { width: 360, height: 700 } });
  await page.goto(`${site}a/`);
  expect((await page.getByRole("alert").boundingBox()).height).toBeLessThan(50);
  await page.getByText("1 error elsewhere").click();
  await page.getByText("b/README.md:2").waitFor();
  save(root, { "part.txt": "Second" });
  await page.getByText("Second").waitFor();
});
