import { fromText } from "../../core/fields/from-text.ts";
import { childOf, isObject, type JsonObject } from "../../core/json.ts";
import { Failure } from "../../core/problem.ts";
import { mention } from "../../core/text.ts";
import { type CatalogEntry, type Client, GatewayError, type UpdateAction } from "../../sdk/client.ts";
import type { InvocationQuery, JobQuery, ResolveRequest } from "../../sdk/wire/jobs.ts";
import { NOTIFY_OPTION, notifyOf } from "./inbox-commands.ts";
import { type CommandInput, PAGE_OPTIONS, pagingOf, type Subcommand } from "./subcommand.ts";

const DEFINITION_OPTIONS = {
  "--endpoint <url>": "where an HTTP action is delivered",
  "--format <format>": "the delivery's body: legacy or signed_context_v1",
  "--timeout <seconds>": "how long the endpoint has to answer, or default",
  "--standard-webhooks": "also sign deliveries as Standard Webhooks",
  "--no-standard-webhooks": "stop doing so",
  "--title <text>": "a short name for people",
  "--description <text>": "what it does",
  "--input-schema <json>": "a JSON Schema, or @file",
  "--annotate <names...>": "any of idempotent, destructive and read_only, or none",
  "--public": "for an inbox action: anyone may send to it",
  "--no-public": "for an inbox action: only those with a key may",
  ...NOTIFY_OPTION,
  "--body <json>": "any other fields of the API, or @file",
};

/** Text that is no number goes as it is, so that the gateway's refusal quotes it. */
function timeoutOf(given: string | undefined): number | string | null | undefined {
  if (given === "default") return null;
  return given && /^\d+$/.test(given) ? Number(given) : given;
}

function definitionOf(input: CommandInput): UpdateAction {
  const { text, list, json, flags } = input;
  const annotations = list("annotate")?.filter((name) => name !== "none");
  const fromFlags = {
    endpoint_url: text("endpoint"),
    invocation_format: text("format"),
    timeout_seconds: timeoutOf(text("timeout")),
    standard_webhooks: flags.standardWebhooks,
    title: text("title"),
    description: text("description"),
    input_schema: json("inputSchema"),
    public: flags.public,
    notify: notifyOf(input),
    annotations: annotations && Object.fromEntries(annotations.map((name) => [name, true])),
  };
  return {
    ...json("body"),
    ...Object.fromEntries(Object.entries(fromFlags).filter(([, value]) => value !== undefined)),
  };
}

/** An agent's key cannot read the catalog, but can read the agent's own tools. */
async function entryOf(client: Client, name: string): Promise<CatalogEntry | undefined> {
  try {
    return await client.actions.get(name);
  } catch (error) {
    if (!(error instanceof GatewayError && error.status === 403)) throw error;
    const { principal } = await client.whoAmI();
    if (principal.kind !== "agent") throw error;
    return (await client.agents.tools(principal.id)).tools.find((tool) => tool.name === name);
  }
}

/** `name=value` pairs, converted by the types in the action's schema. */
async function inputOf(client: Client, name: string, pairs: readonly string[]): Promise<JsonObject> {
  const properties = pairs.length > 0 ? (await entryOf(client, name))?.input_schema?.properties : undefined;
  const entries = pairs.map((pair) => {
    const [, field, text = ""] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (!field)
      throw new Failure({
        code: "invalid_argument",
        message: `${mention(pair)} is not name=value.`,
        hint: "Or give JSON with --input.",
      });
    const schema = childOf(properties, field);
    return [field, fromText(text, isObject(schema) ? schema : undefined)];
  });
  return Object.fromEntries(entries);
}

export const actionCommands: Subcommand[] = [
  {
    usage: "list",
    description: "list the catalog",
    columns: ["name", "endpoint_kind", "readiness", "visibility", "description"],
    run: (client) => client.actions.list(),
  },
  {
    usage: "show <name>",
    description: "show one action",
    run: (client, { args: [name = ""] }) => client.actions.get(name),
  },
  {
    usage: "create <name>",
    description: "register an action for the team, and print its signing secret",
    options: {
      ...DEFINITION_OPTIONS,
      "--worker": "a worker serves it",
      "--inbox": "it stores each request in the inbox",
      "--private": "only you can see it",
    },
    run: (client, input) =>
      client.actions.create({
        name: input.args[0] ?? "",
        ...(input.flags.worker && { endpoint_kind: "worker" }),
        ...(input.flags.inbox && { endpoint_kind: "inbox" }),
        ...(input.flags.private ? { visibility: "private" } : { owner: { kind: "team" } }),
        ...(definitionOf(input) as object),
      }),
  },
  {
    usage: "update <name>",
    description: "change an action",
    options: DEFINITION_OPTIONS,
    run: (client, input) => client.actions.update(input.args[0] ?? "", definitionOf(input)),
  },
  {
    usage: "delete <name>",
    description: "delete an action",
    run: (client, { args: [name = ""] }) => client.actions.delete(name),
  },
  {
    usage: "rotate <name>",
    description: "replace its signing secret",
    run: (client, { args: [name = ""] }) => client.actions.rotateSecret(name),
  },
  {
    usage: "invoke <name> [input...]",
    description: "run an action, with input as name=value",
    options: {
      "--input <json>": "the input as JSON, or @file",
      "--idempotency-key <key>": "makes a repeat of this command safe",
      "--timeout <seconds>": "how long to wait for the result",
      "--dry-run": "check the input, and run nothing",
    },
    run: async (client, { args: [name = "", ...pairs], json, text, flags }) => {
      const options = {
        idempotencyKey: text("idempotencyKey"),
        timeoutSeconds: Number(text("timeout") ?? 30),
        dryRun: flags.dryRun === true,
      };
      const result = await client.invoke(name, { ...json("input"), ...(await inputOf(client, name, pairs)) }, options);
      if (result.status === "failed") process.exitCode = 1;
      return result;
    },
  },
];

const FILTERS = {
  "--action <name>": "only this action",
  "--outcome <outcome>": "not_sent, sent, unconfirmed or unknown",
  ...PAGE_OPTIONS,
};

function filtersOf(input: CommandInput): JobQuery & InvocationQuery {
  return {
    action_name: input.text("action"),
    outcome: input.text("outcome"),
    status: input.text("status"),
    ...pagingOf(input),
  } as JobQuery;
}

export const jobCommands: Subcommand[] = [
  {
    usage: "list",
    description: "list jobs, newest first",
    options: { "--status <status>": "active, completed or failed", ...FILTERS },
    columns: ["id", "action_name", "state", "outcome", "created_at"],
    run: (client, input) => client.jobs.list(filtersOf(input)),
  },
  { usage: "show <id>", description: "show one job", run: (client, { args: [id = ""] }) => client.jobs.get(id) },
  {
    usage: "cancel <id>",
    description: "cancel a job",
    options: { "--reason <text>": "why" },
    run: (client, { args: [id = ""], text }) => client.jobs.cancel(id, text("reason")),
  },
  {
    usage: "resolve <id> <outcome>",
    description: "settle an unknown outcome as sent or not_sent",
    options: { "--output <json>": "the result, if it was sent", "--note <text>": "how you know" },
    run: (client, { args: [id = "", outcome], json, text }) =>
      client.jobs.resolve(id, { outcome, output: json("output"), note: text("note") } as ResolveRequest),
  },
];

export const auditCommands: Subcommand[] = [
  {
    usage: "list",
    description: "list finished calls, newest first",
    options: { "--status <status>": "success or failed", ...FILTERS },
    columns: ["finished_at", "action_name", "status", "outcome", "actor_principal_id", "job_id"],
    run: (client, input) => client.invocations.list(filtersOf(input)),
  },
  {
    usage: "events",
    description: "list administrative changes, newest first",
    options: PAGE_OPTIONS,
    columns: ["created_at", "type", "actor_principal_id", "details"],
    run: (client, input) => client.auditEvents.list(pagingOf(input)),
  },
];

export const workerCommands: Subcommand[] = [
  {
    usage: "list",
    description: "list connected workers",
    columns: ["id", "worker_instance_id", "draining", "connected_at"],
    run: (client) => client.workers.list(),
  },
  {
    usage: "drain <id>",
    description: "tell a worker to finish its jobs and end",
    run: (client, { args: [id = ""] }) => client.workers.drain(id),
  },
];
