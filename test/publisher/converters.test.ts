import { describe, expect, test } from "vitest";
import { converterFor } from "../../src/publisher/convert/formats.ts";
import { markdownConverter } from "../../src/publisher/convert/markdown/converter.ts";
import { searchTextOf } from "../../src/publisher/convert/search-text.ts";
import { indexFileNames } from "../../src/publisher/markup/file-names.ts";
import { createSiteMap } from "../../src/publisher/markup/site-map.ts";

const bytesOf = (text) => new TextEncoder().encode(text);

// `structuredClone` is how values reach another thread. It refuses functions, and strips classes of their methods.
describe("a converter works on plain data alone", () => {
  test("HTML becomes a copy with its sections", async () => {
    const site = { title: "Bistro", description: null, url: "https://bistro.test/", lang: "en" };
    const context = structuredClone({
      site,
      options: { drop: [], exclude: [] },
      template: { blocks: new Set(["Call us"]), maxLength: 7 },
      resources: { stylesheets: new Map(), scripts: new Map() },
    });
    const html = '<h1>Menu</h1><h2 id="hot">Soups</h2><p>Leek <img src="leek.png" alt="A bowl"></p><p>Call us</p>';
    const converter = converterFor("menu/index.html");
    const convert = () => converter.convert(converter.parse(bytesOf(html), "menu/index.html"), "/menu/", context);

    const result = await convert();
    expect(result.page.markdown).toBe("# Menu\n\n## Soups {#hot}\n\nLeek ![A bowl](/menu/leek.png)");
    expect(result.media.map(({ asset }) => asset.file)).toEqual(["menu/leek.png"]);
    expect(result.siteWideText).toBe("Call us");
    expect(searchTextOf(result.page, site).record.sections).toEqual([{ id: "hot", start: 5, end: 10, level: 2 }]);
    expect(structuredClone(await convert())).toStrictEqual(result);
  });

  test("Markdown names the files that it needs, and uses them once it is given them", () => {
    const parsed = markdownConverter.parse(
      bytesOf("---\ntitle: Menu\n---\n[Wine](wine.md) ![Leek](leek.png)"),
      "menu.md",
    );
    const convert = (assets) => {
      const facts = { basePath: "", linkStyle: "github", names: indexFileNames([], []), isVault: false };
      const map = createSiteMap(facts, [{ file: "wine.md", url: "/wine/" }], []);
      const components = { folder: "components", byName: new Map(), documents: [] };
      const context = structuredClone({ map, actions: [], components, assets });
      return markdownConverter.convert(structuredClone(parsed), "/menu/", context);
    };

    const first = convert(new Map());
    expect([...first.requestedFiles]).toContain("leek.png");
    expect(first.log.warnings).toMatchObject([{ code: "missing_image", file: "menu.md", line: 4 }]);

    const asset = { id: "leek", file: "leek.png", path: "/media/leek.png", format: "png", bytes: 1, kind: "image" };
    const second = convert(new Map([["leek.png", asset]]));
    expect(second.copy).toBe("[Wine](/wine/) ![Leek](/media/leek.png)");
    expect(second.html).toContain('<img src="/media/leek.png"');
    expect(second.log.warnings).toEqual([]);
    expect(structuredClone(second)).toStrictEqual(second);
  });
});
