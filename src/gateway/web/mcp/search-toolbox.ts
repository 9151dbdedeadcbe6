import * as z from "zod";
import type { JsonObject } from "../../../core/json.ts";
import type { CallContext, Toolbox, ToolListing, ToolResult } from "../../../core/tool.ts";
import { jsonObject, text } from "../../../sdk/wire/common.ts";
import { validate } from "../../base/validation.ts";
import type { ToolIndexes } from "./tool-index.ts";
import { type GatewayTools, JOB_RESULT_TOOL, listingOf } from "./toolbox.ts";

const DEFAULT_LIMIT = 5;
const MAX_LIMIT = 20;
/** Past this many characters of a result, tools come without their schemas. */
const MAX_RESULT_LENGTH = 24_000;

const findInput = z.strictObject({
  query: text(1000).trim().min(1),
  limit: z.int().min(1).max(MAX_LIMIT).nullish(),
});
const callInput = z.strictObject({ name: text(200).min(1), input: jsonObject.nullish() });

const FIND_TOOL: ToolListing = {
  name: "foyer_find_tools",
  description:
    "Search the tools that you may run here. It gives the best matches with their input schemas. Run one with foyer_call_tool.",
  inputSchema: {
    type: "object",
    properties: {
      query: {
        type: "string",
        description: 'A verb and what it acts on, such as "create invoice", without names or ids. Or a tool\'s name.',
      },
      limit: { type: "integer", minimum: 1, maximum: MAX_LIMIT, description: `Default: ${DEFAULT_LIMIT}.` },
    },
    required: ["query"],
    additionalProperties: false,
  },
  annotations: { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false },
};

const CALL_TOOL: ToolListing = {
  name: "foyer_call_tool",
  description: "Run a tool that foyer_find_tools gave. A person may have to approve it first.",
  inputSchema: {
    type: "object",
    properties: {
      name: { type: "string", description: "The tool's name." },
      input: { type: "object", description: "Its input, which must fit its inputSchema.", additionalProperties: true },
    },
    required: ["name"],
    additionalProperties: false,
  },
  // It can run any action, so it is annotated as the riskiest.
  annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true },
};

/** The best tool always has its schema, so asking for one by name gives it whole. */
function resultOf(listings: readonly ToolListing[]): ToolResult {
  let length = 0;
  const tools = listings.map((listing, rank) => {
    const own = JSON.stringify(listing).length;
    const fits = rank === 0 || length + own <= MAX_RESULT_LENGTH;
    if (fits) length += own;
    return fits ? listing : { name: listing.name, description: listing.description.split("\n")[0] };
  });
  const notes = [
    tools.length === 0 && "No tool that you may run matches. Try other words.",
    tools.some((tool) => !("inputSchema" in tool)) &&
      "Some schemas were left out for their size. Search for a tool's name to get its schema.",
  ];
  return { text: JSON.stringify({ tools }), notes: notes.filter((note) => note !== false) };
}

/** A key's actions behind three tools, for a catalog that is too large to list. It serves one request. */
export class SearchTools implements Toolbox {
  readonly instructions =
    "Find a tool with foyer_find_tools, and run it with foyer_call_tool. If a result says that its outcome is unknown, do not repeat the call.";
  readonly #tools: GatewayTools;
  readonly #indexes: ToolIndexes;

  constructor(tools: GatewayTools, indexes: ToolIndexes) {
    this.#tools = tools;
    this.#indexes = indexes;
  }

  async listTools(): Promise<ToolListing[]> {
    return [FIND_TOOL, CALL_TOOL, JOB_RESULT_TOOL];
  }

  async callTool(name: string, input: JsonObject, context?: CallContext): Promise<ToolResult> {
    try {
      if (name === FIND_TOOL.name) return await this.#find(input);
      if (name === JOB_RESULT_TOOL.name) return await this.#tools.jobResult(input);
      // A model that has just found a tool may call it by its own name.
      const call = name === CALL_TOOL.name ? validate(callInput, input, "body") : { name, input };
      return await this.#tools.callTool(call.name, call.input ?? {}, context);
    } catch (error) {
      return this.#tools.refusal(error);
    }
  }

  async #find(input: JsonObject): Promise<ToolResult> {
    const { query, limit } = validate(findInput, input, "body");
    const actions = await this.#tools.actions();
    const names = await this.#indexes.rank(actions, query, limit ?? DEFAULT_LIMIT);
    return resultOf(
      names.flatMap((name) => {
        const action = actions.get(name);
        return action ? listingOf(name, action) : [];
      }),
    );
  }
}
