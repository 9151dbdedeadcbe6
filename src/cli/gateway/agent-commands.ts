import type { JsonObject } from "../../core/json.ts";
import { Failure } from "../../core/problem.ts";
import type { Client, CreateAgent } from "../../sdk/client.ts";
import { allOf } from "../../sdk/every-page.ts";
import type { InteractionQuery } from "../../sdk/wire/interactions.ts";
import { idOf, principalId } from "./access-commands.ts";
import { type CommandInput, PAGE_OPTIONS, pagingOf, type Subcommand } from "./subcommand.ts";

async function agentId(client: Client, wanted = ""): Promise<string> {
  return idOf("agent", wanted, await allOf(client.agents.list));
}

async function accountId(client: Client, wanted = ""): Promise<string> {
  return idOf("account", wanted, (await client.accounts.list()).items);
}

const AGENT_OPTIONS = {
  "--tools <names...>": "its actions: names, groups such as crm.*, or * for all",
  "--read-only-tools <names...>": "the same, but only the read-only actions among them",
  "--exclude <names...>": "actions or groups that it may never use",
  "--description <text>": "what it is for",
  "--body <json>": "any other fields of the API, or @file",
};

function selectorTypeOf(selector: string): "wildcard" | "group" | "exact" {
  if (selector === "*") return "wildcard";
  return selector.endsWith(".*") ? "group" : "exact";
}

function agentOf({ list, text, json }: CommandInput): Omit<CreateAgent, "name"> {
  const selectorsIn = (flag: string, fields = {}): NonNullable<CreateAgent["tool_selectors"]> =>
    (list(flag) ?? []).map((selector) => ({ selector, selector_type: selectorTypeOf(selector), ...fields }));
  const granted = [...selectorsIn("tools"), ...selectorsIn("readOnlyTools", { read_only: true })];
  const excluded = selectorsIn("exclude", { exclude: true });
  if (granted.length === 0 && excluded.length > 0)
    throw new Failure({
      code: "invalid_argument",
      message: "--exclude alone would leave the agent no actions.",
      hint: "Give --tools or --read-only-tools too, since these flags replace all of its selectors.",
    });
  const tool_selectors = granted.length > 0 ? [...granted, ...excluded] : undefined;
  return { tool_selectors, description: text("description"), ...json("body") };
}

export const agentCommands: Subcommand[] = [
  {
    usage: "list",
    description: "list agents",
    options: PAGE_OPTIONS,
    columns: ["id", "name", "status", "description"],
    run: (client, input) => client.agents.list(pagingOf(input)),
  },
  {
    usage: "create <name>",
    description: "create an agent",
    options: AGENT_OPTIONS,
    run: (client, input) => client.agents.create({ name: input.args[0] ?? "", ...agentOf(input) }),
  },
  {
    usage: "update <agent>",
    description: "change an agent",
    options: AGENT_OPTIONS,
    run: async (client, input) => client.agents.update(await agentId(client, input.args[0]), agentOf(input)),
  },
  {
    usage: "tools <agent>",
    description: "list the actions that it is granted",
    columns: ["name", "readiness", "description"],
    run: async (client, { args }) => {
      const { tools, warnings } = await client.agents.tools(await agentId(client, args[0]));
      return { items: tools, warnings };
    },
  },
  {
    usage: "delete <agent>",
    description: "delete an agent",
    run: async (client, { args }) => client.agents.delete(await agentId(client, args[0])),
  },
];

export const sessionCommands: Subcommand[] = [
  {
    usage: "list",
    description: "list sessions",
    options: PAGE_OPTIONS,
    columns: ["id", "agent_id", "last_sequence", "updated_at"],
    run: (client, input) => client.sessions.list(pagingOf(input)),
  },
  {
    usage: "create <agent>",
    description: "start a session",
    run: async (client, { args }) => client.sessions.create(await agentId(client, args[0])),
  },
  {
    usage: "messages <session>",
    description: "show a transcript, with its context",
    options: { "--cursor <cursor>": PAGE_OPTIONS["--cursor <cursor>"] },
    columns: ["sequence", "role", "content"],
    run: (client, { args: [id = ""], text }) =>
      client.sessions.messages(id, { include: "context", cursor: Number(text("cursor") ?? 0) }),
  },
  {
    usage: "compact <session> <summary>",
    description: "replace the active window",
    run: (client, { args: [id = "", summary = ""] }) => client.sessions.compact(id, summary),
  },
];

export const turnCommands: Subcommand[] = [
  {
    usage: "list <session>",
    description: "list a session's turns",
    columns: ["id", "status", "created_at"],
    run: (client, { args: [id = ""] }) => client.turns.list(id),
  },
  {
    usage: "start <session> [content]",
    description: "open a turn",
    options: { "--context <json>": "a list of {name, content}, or @file" },
    run: async (client, { args: [id = "", content], json }) =>
      (await client.turns.start(id, { content, context: json("context") })).turn,
  },
  {
    usage: "call <session> <turn> <action>",
    description: "run an action as the session's agent",
    options: { "--input <json>": "the input, or @file", "--id <id>": "the call's id, which makes a repeat safe" },
    run: (client, { args: [session_id = "", id = "", name = ""], json, text }) =>
      client.turns.call({ session_id, id }, { id: text("id") ?? crypto.randomUUID(), name, input: json("input") }),
  },
  {
    usage: "complete <session> <turn>",
    description: "end a turn",
    run: (client, { args: [session_id = "", id = ""] }) => client.turns.complete({ session_id, id }),
  },
  {
    usage: "cancel <session> <turn>",
    description: "cancel a turn and its calls",
    run: (client, { args: [session_id = "", id = ""] }) => client.turns.cancel({ session_id, id }),
  },
];

const CREDENTIALS_OPTION = {
  "--credentials <json>": "as JSON, or as @file to keep them out of the shell's history",
  "--document <file>": "for openapi: a JSON or YAML file to send as the credentials' document",
};

function credentialsOf({ json, file }: CommandInput): JsonObject {
  const document = file("document");
  return document === undefined ? json("credentials") : { ...json("credentials"), document };
}

export const accountCommands: Subcommand[] = [
  {
    usage: "list",
    description: "list accounts",
    columns: ["id", "name", "provider", "owner", "actions"],
    run: (client) => client.accounts.list(),
  },
  {
    usage: "create <provider> <name>",
    description: "connect an email, mcp or openapi account, for the organization unless told otherwise",
    options: {
      ...CREDENTIALS_OPTION,
      "--prefix <prefix>": "for mcp and openapi: what its tools' names begin with",
      "--mine": "for you alone",
      "--agent <agent>": "for this agent",
    },
    run: async (client, input) => {
      const {
        args: [provider = "", name = ""],
        text,
        flags,
      } = input;
      const owner = text("agent")
        ? ({ kind: "agent", id: await agentId(client, text("agent")) } as const)
        : ({ kind: flags.mine ? "person" : "organization" } as const);
      return client.accounts.create({
        provider,
        name,
        owner,
        prefix: text("prefix"),
        credentials: credentialsOf(input),
      });
    },
  },
  {
    usage: "update <account>",
    description: "read its tools again, and replace its credentials if given",
    options: CREDENTIALS_OPTION,
    run: async (client, input) =>
      client.accounts.update(await accountId(client, input.args[0]), { credentials: credentialsOf(input) }),
  },
  {
    usage: "refresh <account>",
    description: "read its tools again, and list what changed",
    columns: ["change", "action"],
    run: async (client, { args, flags }) => {
      const changes = await client.accounts.refresh(await accountId(client, args[0]));
      const kinds = ["added", "removed", "changed"] as const;
      return flags.json
        ? changes
        : { items: kinds.flatMap((change) => changes[change].map((action) => ({ change, action }))) };
    },
  },
  {
    usage: "skipped <account>",
    description: "list the operations of its API that are not actions, and why",
    columns: ["operation", "reason"],
    run: async (client, { args }) => ({
      items: (await client.accounts.get(await accountId(client, args[0]))).skipped ?? [],
    }),
  },
  {
    usage: "revoke <account>",
    description: "revoke an account",
    run: async (client, { args }) => client.accounts.revoke(await accountId(client, args[0])),
  },
];

function respondCommand(usage: string, description: string, value?: boolean): Subcommand {
  return {
    usage,
    description,
    options: { "--comment <text>": "why" },
    run: (client, { args: [id = "", answer = ""], text }) =>
      client.interactions.respond(id, { value: value ?? answer, comment: text("comment") }),
  };
}

export const interactionCommands: Subcommand[] = [
  {
    usage: "list",
    description: "list interactions, newest first",
    options: {
      "--status <status>": "pending, completed, expired or cancelled",
      "--inbox": "only those addressed to you",
      ...PAGE_OPTIONS,
    },
    columns: ["id", "status", "title", "expires_at"],
    run: (client, input) =>
      client.interactions.list({
        status: input.text("status"),
        inbox: input.flags.inbox,
        ...pagingOf(input),
      } as InteractionQuery),
  },
  {
    usage: "show <id>",
    description: "show one, with the exact input of a held call",
    run: (client, { args: [id = ""] }) => client.interactions.get(id),
  },
  {
    usage: "create <title> <people...>",
    description: "ask people for a yes or a no",
    run: async (client, { args: [title = "", ...people] }) =>
      client.interactions.create({
        kind: "request_approval",
        title,
        target_user_ids: await Promise.all(people.map((person) => principalId(client, person))),
      }),
  },
  respondCommand("approve <id>", "say yes", true),
  respondCommand("deny <id>", "say no", false),
  respondCommand("respond <id> <value>", "answer a choice or a question"),
  {
    usage: "cancel <id>",
    description: "withdraw one",
    run: (client, { args: [id = ""] }) => client.interactions.cancel(id),
  },
];
