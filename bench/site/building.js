import { appendFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { median, printTable, withSpread } from "../support/report.js";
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

/** Edits a page and then adds one beside it, in eleven places. Each change is timed until a search finds it. */
async function secondsAfterChanges(corpus, scratch) {
  const root = copyCorpus(corpus, join(scratch, "edited"));
  const { client, search } = await connect(FOYER, "mcp", "--root", root);
  await search("file");
  const secondsToFind = async (word) => {
    const milliseconds = await millisecondsOf(async () => {
      if ((await search(word)).length !== 1) throw new Error("The answer does not have the change.");
    });
    return milliseconds / 1000;
  };
  const times = [];
  const files = markdownFiles(root).filter((_file, at) => at % 100 === 50);
  for (const [number, file] of files.entries()) {
    appendFileSync(join(root, file), `\nA new line, edit${number}x.\n`);
    const edit = await secondsToFind(`edit${number}x`);
    writeFileSync(join(root, dirname(file), `added-${number}.md`), `# A new page\n\nIt says page${number}x.\n`);
    times.push({ edit, addition: await secondsToFind(`page${number}x`) });
  }
  await client.close();
  return times;
}

export async function building({ corpus, large, times, scratch, rounds }) {
  const hugo = hugoSite(corpus, join(scratch, "hugo"));
  const [ours, peer, many] = [[], [], []];
  // Interleaved, so that a noisy moment is shared.
  for (let round = 0; round < rounds; round++) {
    ours.push(coldBuild(corpus, join(scratch, "built"), scratch));
    peer.push(hugoThenPagefind(hugo, scratch));
    if (round % 2 === 0) many.push(coldBuild(large, join(scratch, "built-large"), scratch));
  }
  const changes = await secondsAfterChanges(corpus, scratch);
  const middle = (runs, key) => median(runs.map((run) => run[key]));
  const cells = (runs) => [middle(runs, "seconds").toFixed(2), Math.round(middle(runs, "mebibytes"))];
  const speeds = ours.map(({ seconds }, round) => peer[round].seconds / seconds);
  const growth = many.map(({ seconds }, at) => seconds / ours[at * 2].seconds);
  const shares = changes.map(({ edit }) => edit / middle(ours, "seconds"));
  const additions = changes.map(({ edit, addition }) => addition / edit);
  printTable([
    ["Building", "Seconds", "Peak MiB", "Ratio"],
    ["Hugo, then Pagefind", ...cells(peer), ""],
    ["Foyer", ...cells(ours), `${withSpread(speeds, 2)} times as fast`],
    [`Foyer, ${times} copies of the corpus`, ...cells(many), `${withSpread(growth, 1)} times the time`],
    ["An answer after an edit", middle(changes, "edit").toFixed(2), "", `${withSpread(shares, 2)} of a cold build`],
    ["An answer after adding a page", middle(changes, "addition").toFixed(2), "", `${withSpread(additions, 1)} edits`],
  ]);
}
