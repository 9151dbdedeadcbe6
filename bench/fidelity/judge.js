// Judges a site's copies against its views.
import { addedRuns, offeredBy } from "./added.js";
import { navigationLabels, placeWords } from "./missing.js";
import { Phrases, runsOf } from "./words.js";

export const SHORTEST_RUN = 5;

const languageOf = (page) => page.view.lang.toLowerCase().split("-")[0];

/** A language with no home page of its own reads the site's. */
function siteWideFor(page, homes) {
  const own = homes.filter((home) => languageOf(home) === languageOf(page));
  const chosen = own.length > 0 ? own : homes.filter((home) => home.url === "/");
  return new Phrases(chosen.map((home) => home.copy.siteWide).join("\n"));
}

function missingRuns(words) {
  return runsOf(words, ({ place }) => place === "missing");
}

/** Gives every visible word with its place, and each run that is "missing", "added" or "unrevealed". */
export function judgeSite(pages) {
  const labels = navigationLabels(pages.map((page) => page.view));
  const homes = pages.filter((page) => page.copy?.siteWide);
  const offeredBySite = homes.length > 0 ? offeredBy(pages) : undefined;
  const results = pages.map((page) => {
    const words = placeWords(page, { siteWide: siteWideFor(page, homes), labels });
    const visible = words.filter(({ access }) => access === "visible");
    const revealed = words.filter(({ access }) => access === "revealed");
    const runsByKind = {
      missing: missingRuns(visible),
      unrevealed: missingRuns(revealed),
      added: [
        ...addedRuns(page.copy?.body ?? "", offeredBy([page])),
        ...(homes.includes(page) ? addedRuns(page.copy.siteWide, offeredBySite) : []),
      ],
    };
    const runs = Object.entries(runsByKind).flatMap(([kind, list]) =>
      list.map((run) => ({ kind, file: page.file, words: run })),
    );
    return { visible, runs };
  });
  return { words: results.flatMap(({ visible }) => visible), runs: results.flatMap(({ runs }) => runs) };
}
