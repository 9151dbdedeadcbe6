import { expect, test } from "vitest";
import { built, errorsOf } from "../support/command.ts";
import { mp4, png, webm } from "../support/media.ts";

test("images carry their alt text, caption and real size, from wherever they lie", async () => {
  const { files, json } = await built({
    "routes/a.md":
      '![A wheel](<kick wheel.png> "At rest")\n\n<mira-frame src="@/art/logo.svg" alt="" credit="Studio"></mira-frame>',
    "routes/b.mira": '<mira-frame src="kick wheel.png" alt="Again" /><img src="/plain.png" alt="Plain">',
    "routes/kick wheel.png": png(64, 36),
    "art/logo.svg": '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 10 20"/>',
    "public/plain.png": png(3, 2),
  });
  const [wheel, logo, plain] = json("media.json");
  expect(wheel).toEqual({
    id: expect.stringMatching(/^kick-wheel-[\da-z]{4}$/),
    kind: "image",
    width: 64,
    height: 36,
    alt: "A wheel",
    caption: "At rest",
    credit: null,
    pages: ["/a/", "/b/"],
    formats: [{ src: `/media/${wheel.id}.png`, format: "png", bytes: png(64, 36).length }],
  });
  expect(logo).toMatchObject({ kind: "vector", width: 10, height: 20, credit: "Studio" });
  expect(plain).toMatchObject({ alt: "Plain", formats: [{ src: "/plain.png" }] });
  expect(files["a/index.html"]).toContain(
    `<figure class="mira-frame"><img src="/media/${wheel.id}.png" alt="A wheel" width="64" height="36" loading="lazy" decoding="async"><figcaption>At rest</figcaption></figure>`,
  );
  expect(files["a/index.html"]).not.toMatch(/<p><figure|<\/?mira-frame/);
  expect(files["a.md"]).toContain(`![](/media/${logo.id}.svg "(Studio)")`);
  expect(files["b/index.html"]).toContain(
    '<img src="/plain.png" alt="Plain" width="3" height="2" loading="lazy" decoding="async">',
  );
});

test("a video's size is read from its file", async () => {
  const frames = ["a.mp4", "b.mov", "c.webm"].map((src) => `<mira-frame src="${src}" poster="p.png" />`);
  const { files, json } = await built({
    "routes/index.mira": frames.join(""),
    "routes/a.mp4": mp4(1280, 720),
    "routes/b.mov": mp4(1920, 1080, { turned: true }),
    "routes/c.webm": webm(640, 480),
    "routes/p.png": png(2, 1),
  });
  expect(json("media.json").map(({ kind, width, height, pages }) => [kind, width, height, pages])).toEqual([
    ["video", 1280, 720, ["/"]],
    ["video", 1080, 1920, ["/"]],
    ["video", 640, 480, ["/"]],
    ["image", 2, 1, []],
  ]);
  expect(files["index.html"]).toMatch(
    /<video src="\/media\/a-\w+\.mp4" width="1280" height="720" poster="\/media\/p-\w+\.png"/,
  );
});

test("a frame needs alt text, and a video that cannot be measured needs a size", async () => {
  const errors = await errorsOf({
    "routes/index.mira": '\n<mira-frame src="p.png" />\n<mira-frame src="v.mp4" />',
    "routes/p.png": png(1, 1),
    "routes/v.mp4": "not a video",
  });
  expect(errors).toMatchObject([
    { line: 2, message: expect.stringContaining("no alt text") },
    { line: 3, hint: expect.stringContaining("width and a height") },
  ]);
});
