import type { JsonObject } from "../../core/json.ts";
import { byteLength } from "../../core/text.ts";
import type { ToolResult } from "../../core/tool.ts";
import type { Hit } from "../../search/query/hits.ts";
import { fitHits } from "../read/fit-hits.ts";
import { paginate } from "../read/paging.ts";
import { answerBytesFor, hitLimitOf, MAX_WORDINGS, wordingsOf } from "../read/search-tool.ts";
import { jsonOf, notesOn, type SiteAnswer } from "./ask-all.ts";
import { mergeHits } from "./merge-hits.ts";

/** Makes one result of the sites' answers. At least one site has accepted the input. */
export type Combine = (answers: readonly SiteAnswer[], input: JsonObject, budget: number) => Promise<ToolResult>;

interface SearchInput {
  readonly query?: string;
  readonly queries?: readonly string[] | null;
  readonly limit?: number | null;
}

/** The most of a result's budget that the sites' notes may take. */
const NOTES_SHARE = 1 / 3;
const CUT = "[cut]";

export const combineSearches: Combine = async (answers, input, budget) => {
  const { query = "", queries, limit } = input as SearchInput;
  const lists = answers.map((answer) =>
    (jsonOf<Hit[]>(answer) ?? []).map((hit) => ({ site: answer.label.site, ...hit })),
  );
  const merged = await mergeHits(lists, wordingsOf(query, queries ?? []).slice(0, MAX_WORDINGS));
  const hitLimit = hitLimitOf(limit ?? undefined);
  const hits = merged.slice(0, hitLimit);
  const answerBytes = Math.min(budget, answerBytesFor(hitLimit));
  const notes = notesOn(answers, answerBytes * NOTES_SHARE);
  const room = answerBytes - byteLength(notes.join("\n"));
  const { items } = paginate(fitHits(hits, room), {}, room, { noun: "hits", adviceIfCut: "" });
  if (items.length < hits.length) notes.push(`Only the best ${items.length} of ${hits.length} hits fit.`);
  return { text: JSON.stringify(items), notes };
};

export const combineSiteInfo: Combine = async (answers, _input, budget) => {
  const notes = notesOn(answers, budget * NOTES_SHARE);
  const labels = answers.map(({ label }) => label);
  const share = (budget - byteLength(notes.join("\n") + JSON.stringify(labels))) / answers.length;
  const sites = answers.map((answer) => {
    const fits = byteLength(answer.result?.text ?? "") <= share;
    const info = jsonOf<JsonObject>(answer) ?? null;
    return { ...answer.label, info: fits || info === null ? info : CUT };
  });
  if (sites.some(({ info }) => info === CUT)) notes.push("For a description that is cut, call again with its site.");
  return { text: JSON.stringify(sites), notes };
};
