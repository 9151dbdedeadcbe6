import { Failure } from "../../core/problem.ts";
import type { UpdateAction } from "../../sdk/client.ts";
import type { ChangedMany, InboxFilter, RequestStatus, Selection } from "../../sdk/wire/inbox.ts";
import { type CommandInput, PAGE_OPTIONS, pagingOf, type Subcommand } from "./subcommand.ts";

const STATUSES = "new, confirmed, declined, cancelled, done or spam";

export const NOTIFY_OPTION = {
  "--notify <addresses...>": "who is told: email addresses and one URL for a signed POST, or none",
};

export function notifyOf({ flags }: CommandInput): UpdateAction["notify"] {
  if (!Array.isArray(flags.notify)) return undefined;
  // A URL may hold commas, so it is taken out before the rest is split at them.
  const url = flags.notify.find((address) => /^https?:\/\//i.test(address));
  const to = flags.notify.filter((address) => address !== url).flatMap((addresses) => addresses.split(","));
  if (!url && to.join() === "none") return null;
  return { to: to.length > 0 ? to : undefined, url };
}

export const pushCommand: Subcommand = {
  usage: "push [names...]",
  description: "register a site's actions as public inbox actions, and print their endpoints",
  options: {
    "--root <folder>": "the site's project (default: .)",
    "--config <file>": "its config file, if that is elsewhere",
    "--force": "push even if an action loses fields",
    "--write": "put the endpoints into the config",
    ...NOTIFY_OPTION,
  },
  columns: ["name", "change", "public_url"],
  run: async (client, input) => (await import("./push.ts")).runPush(client, input, notifyOf(input)),
};

const FILTER_OPTIONS = {
  "--action <name>": "only this action",
  "--status <status>": `only those that are ${STATUSES}`,
  "--search <text>": "only those that hold all of these words",
};

function filterOf({ text }: CommandInput): InboxFilter {
  return { action_name: text("action"), status: text("status") as InboxFilter["status"], search: text("search") };
}

function selectionOf(references: readonly string[], input: CommandInput): Selection {
  const filter = filterOf(input);
  const hasFilter = Object.values(filter).some((value) => value !== undefined);
  if (hasFilter !== references.length > 0) return hasFilter ? { filter } : { ids: [...references] };
  throw new Failure({
    code: "gateway_error",
    message: "Name the requests by their references or by a filter, and not by both.",
    hint: "The filters are --action, --status and --search.",
  });
}

/** A script must be able to tell that some requests were left as they were. */
function failingIfRefused(reply: ChangedMany): ChangedMany {
  if (reply.refused.length > 0) process.exitCode = 1;
  return reply;
}

export const inboxCommands: Subcommand[] = [
  {
    usage: "list",
    description: "list requests, newest first",
    options: {
      ...FILTER_OPTIONS,
      ...PAGE_OPTIONS,
    },
    columns: ["reference", "created_at", "action_name", "status", "email_status", "input"],
    run: (client, input) =>
      client.inbox.list({
        ...filterOf(input),
        ...pagingOf(input),
      }),
  },
  {
    usage: "show <reference>",
    description: "show one request",
    run: (client, { args: [reference = ""] }) => client.inbox.get(reference),
  },
  {
    usage: "mark <reference> <status>",
    description: `mark a request as ${STATUSES}`,
    options: { "--message <text>": "words for the guest" },
    run: (client, { args: [reference = "", status], text }) =>
      client.inbox.update(reference, { status: status as RequestStatus, message: text("message") }),
  },
  {
    usage: "unpushed",
    description: "list requests that were refused for an action, field or choice that was never pushed",
    columns: ["created_at", "action_name", "cause", "input"],
    run: (client) => client.inbox.unpushed(),
  },
  {
    usage: "mark-many <status> [references...]",
    description: "mark these requests, or up to 1,000 that match a filter",
    options: { ...FILTER_OPTIONS, "--message <text>": "words for each guest" },
    run: (client, input) => {
      const [status, ...references] = input.args;
      const update = { status: status as RequestStatus, message: input.text("message") };
      return client.inbox.markMany({ ...selectionOf(references, input), ...update }).then(failingIfRefused);
    },
  },
  {
    usage: "delete-many [references...]",
    description: "delete these requests for good, or up to 1,000 that match a filter",
    options: FILTER_OPTIONS,
    run: (client, input) => client.inbox.deleteMany(selectionOf(input.args, input)).then(failingIfRefused),
  },
  {
    usage: "delete <reference>",
    description: "delete a request for good, with its copies in jobs and the audit list",
    run: (client, { args: [reference = ""] }) => client.inbox.delete(reference),
  },
];
