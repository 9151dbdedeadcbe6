import { checkFields, withoutNulls } from "../../core/fields/check.ts";
import { inputSchema } from "../../core/fields/schema.ts";
import type { Field } from "../../core/fields/types.ts";
import type { JsonObject } from "../../core/json.ts";
import type { ToolListing, ToolResult } from "../../core/tool.ts";
import type { Action } from "../../format/action.ts";
import type { SiteView } from "../../reader/site-view.ts";

export interface ToolContext {
  readonly site: SiteView;
  /** The bytes that a result may take, unless the caller asks for more. */
  readonly budget: number;
  /** Why an action's endpoint is refused, if it is. */
  readonly refusalOf: (action: Action) => string | undefined;
}

interface ArgumentTypes {
  string: string;
  integer: number;
  object: JsonObject;
  "string[]": readonly string[];
}

type Arguments = Record<string, Omit<Field, "name" | "optional"> & { type: keyof ArgumentTypes; required?: true }>;
type Values<Declared extends Arguments> = {
  [Name in keyof Declared]:
    | ArgumentTypes[Declared[Name]["type"]]
    | (Declared[Name]["required"] extends true ? never : undefined);
};

export interface ReadTool {
  readonly listing: ToolListing;
  call(input: JsonObject, context: ToolContext): Promise<ToolResult>;
}

/** One declaration gives a tool's schema, its input check and its handler's types. */
export function defineTool<const Declared extends Arguments>(tool: {
  name: string;
  description: string;
  input: Declared;
  run(input: Values<Declared>, context: ToolContext): Promise<ToolResult>;
}): ReadTool {
  const fields = Object.entries(tool.input).map(
    ([name, { required, ...field }]): Field => ({ ...field, name, optional: !required }),
  );
  const annotations = { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false };
  return {
    listing: { name: tool.name, description: tool.description, inputSchema: inputSchema(fields), annotations },
    async call(input, context): Promise<ToolResult> {
      const faults = checkFields(fields, input);
      if (faults.length > 0) return { isError: true, text: faults.map(({ message }) => message).join("\n") };
      return tool.run(withoutNulls(input) as Values<Declared>, context);
    },
  };
}

export function clamp(value: number, lowest: number, highest: number): number {
  return Math.min(Math.max(value, lowest), highest);
}
