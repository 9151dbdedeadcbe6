import type { Tool } from "@modelcontextprotocol/client";
import { canonicalJson, type JsonObject } from "../../core/json.ts";
import { oneLine, shorten } from "../../core/text.ts";
import { type CatalogEntry, type Client, GatewayError, type UpdateAction } from "../../sdk/client.ts";

/** Marks an action as a bridge's. Its value is the hints that the server gave when the action's were last set. */
const BRIDGE_TAG = "bridge";

export interface Registration {
  readonly client: Client;
  /** Only the start of a bridge is someone's decision, so nothing that a server says later marks a tool read-only. */
  readonly isStart: boolean;
  readonly report: (message: string) => void;
}

/** Each tool by the name of its action. An action's name has no capitals. */
export function byActionName(
  prefix: string,
  tools: readonly Tool[],
  report: Registration["report"],
): Map<string, Tool> {
  const named = new Map<string, Tool>();
  for (const tool of tools) {
    const name = `${prefix}.${tool.name.toLowerCase().replace(/[^a-z0-9._-]/g, "_")}`.slice(0, 128);
    if (named.has(name)) report(`The tool ${tool.name} is left out, since an earlier one is called ${name}.`);
    else named.set(name, tool);
  }
  return named;
}

/** The fields that the tool's action should have, and does not. */
function changesFor(tool: Tool, existing: CatalogEntry | undefined, isStart: boolean): UpdateAction {
  const earlierHints = existing?.tags?.[BRIDGE_TAG];
  const mayBeReadOnly = isStart || earlierHints?.includes("read_only") === true;
  // The server's idempotentHint is left out, since a wrong one would make the gateway repeat an effect.
  const annotations = {
    read_only: (mayBeReadOnly && tool.annotations?.readOnlyHint) || undefined,
    destructive: tool.annotations?.destructiveHint,
  };
  const hints = JSON.stringify(annotations);
  // Otherwise a server could bring back a mark that an admin has removed, by changing another hint.
  if (!isStart && !existing?.annotations.read_only) annotations.read_only = undefined;
  const fields = {
    title: shorten(oneLine(tool.title ?? ""), 200) || undefined,
    description: tool.description ? shorten(tool.description, 10_000) : undefined,
    input_schema: tool.inputSchema as JsonObject,
  };
  const changed = (["title", "description", "input_schema"] as const).filter(
    (key) => canonicalJson(fields[key] ?? null) !== canonicalJson(existing?.[key] ?? null),
  );
  return {
    ...Object.fromEntries(changed.map((key) => [key, fields[key] ?? null])),
    // Annotations that someone has set by hand stay until the server's hints change.
    ...(hints !== earlierHints && { annotations, tags: { ...existing?.tags, [BRIDGE_TAG]: hints } }),
  };
}

async function save(client: Client, name: string, changes: UpdateAction, exists: boolean): Promise<void> {
  if (Object.keys(changes).length === 0) return;
  try {
    if (exists) await client.actions.update(name, changes);
    else
      await client.actions.create({ ...(changes as object), name, endpoint_kind: "worker", owner: { kind: "team" } });
  } catch (error) {
    if (!(error instanceof GatewayError && String(error.details.field).startsWith("input_schema"))) throw error;
    // A schema that the gateway cannot check is left to the server that wrote it.
    await save(client, name, { ...changes, input_schema: { type: "object" } }, exists);
  }
}

/**
 * Creates or updates an action for each tool, and returns the tools that have one. The action of a tool that has gone
 * is not deleted, since its approval rule would go with it.
 */
export async function registerTools(
  tools: ReadonlyMap<string, Tool>,
  { client, isStart, report }: Registration,
): Promise<Map<string, Tool>> {
  const catalog = new Map((await client.actions.list()).items.map((entry) => [entry.name, entry]));
  const registered = new Map<string, Tool>();
  for (const [name, tool] of tools) {
    const existing = catalog.get(name);
    if (existing && (existing.endpoint_kind !== "worker" || existing.tags?.[BRIDGE_TAG] === undefined)) {
      report(`${name} is left out, since another action has that name.`);
      continue;
    }
    try {
      await save(client, name, changesFor(tool, existing, isStart), existing !== undefined);
    } catch (error) {
      if (!(error instanceof GatewayError && [400, 403, 409].includes(error.status))) throw error;
      report(`${name} ${existing ? "keeps its earlier definition" : "is left out"}. ${error.message}`);
      if (!existing) continue;
    }
    registered.set(name, tool);
  }
  return registered;
}
