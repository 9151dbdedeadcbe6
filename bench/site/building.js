import { appendFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { median, printTable } from "../support/report.js";
import { coldBuild, connect, FOYER, measured, millisecondsOf, pagefind } from "./commands.js";
import { copyCorpus, markdownFiles } from "./data.js";

/** HTML and Markdown outputs, with the least layout and no highlighting. */
function hugoSite(corpus, root) {
  copyCorpus(corpus, join(root, "content"));
  mkdirSync(join(root, "layouts"));
  const html = '<!doctype html><html lang="en"><title>{{ .Title }}</title><main>{{ .Content }}</main></html>';
  const files = {
    "hugo.json": JSON.stringify({
      baseURL: "https://docs.example.test/",
      disableKinds: ["taxonomy", "term", "rss", "sitemap"],
      disableAliases: true,
      outputs: { page: ["html", "markdown"] },
      markup: { highlight: { codeFences: false }, goldmark: { renderer: { unsafe: true } } },
    }),
    "layouts/single.html": html,
    "layouts/list.html": html,
    "layouts/single.md": "{{ .RawContent }}",
  };
  for (const [path, text] of Object.entries(files)) writeFileSync(join(root, path), text);
  return root;
}

function hugoThenPagefind(root, scratch) {
  rmSync(join(root, "public"), { recursive: true, force: true });
  const steps = [measured("hugo", ["--quiet", "--source", root], scratch), pagefind(join(root, "public"), scratch)];
  return { seconds: steps[0].seconds + steps[1].seconds, mebibytes: Math.max(steps[0].mebibytes, steps[1].mebibytes) };
}

async function secondsAfterEdit(corpus, scratch) {
  const root = copyCorpus(corpus, join(scratch, "edited"));
  const { client, search } = await connect(FOYER, "mcp", "--root", root);
  await search("file");
  const times = [];
  for (const [number, file] of markdownFiles(root)
    .filter((_file, at) => at % 100 === 50)
    .entries()) {
    appendFileSync(join(root, file), `\nA new line, edit${number}x.\n`);
    times.push(
      await millisecondsOf(async () => {
        if ((await search(`edit${number}x`)).length !== 1) throw new Error("The answer does not have the edit.");
      }),
    );
  }
  await client.close();
  return median(times) / 1000;
}

export async function building({ corpus, large, times, scratch, rounds }) {
  const hugo = hugoSite(corpus, join(scratch, "hugo"));
  const runs = { ours: [], peer: [], large: [] };
  // Interleaved, so that a noisy moment is shared.
  for (let round = 0; round < rounds; round++) {
    runs.ours.push(coldBuild(corpus, join(scratch, "built"), scratch));
    runs.peer.push(hugoThenPagefind(hugo, scratch));
    if (round % 2 === 0) runs.large.push(coldBuild(large, join(scratch, "built-large"), scratch));
  }
  const [ours, peer, many] = Object.values(runs).map((all) => ({
    seconds: median(all.map(({ seconds }) => seconds)),
    mebibytes: median(all.map(({ mebibytes }) => mebibytes)),
  }));
  const edit = await secondsAfterEdit(corpus, scratch);
  const cells = ({ seconds, mebibytes }) => [seconds.toFixed(2), Math.round(mebibytes)];
  printTable([
    ["Building", "Seconds", "Peak MiB", "Ratio"],
    ["Hugo, then Pagefind", ...cells(peer), ""],
    ["Foyer", ...cells(ours), `${(peer.seconds / ours.seconds).toFixed(2)} × as fast`],
    [`Foyer, the corpus ${times} times over`, ...cells(many), `${(many.seconds / ours.seconds).toFixed(1)} × the time`],
    ["Foyer, an answer after one edit", edit.toFixed(2), "", `1/${(ours.seconds / edit).toFixed(1)} of a cold build`],
  ]);
}
