import { fieldDetails, plainTypes } from "../../core/fields/declare.ts";
import { Failure, type Problem } from "../../core/problem.ts";
import type { Action } from "../../format/action.ts";
import { type CatalogEntry, type Client, GatewayError, type UpdateAction } from "../../sdk/client.ts";

export interface PushedAction {
  readonly name: string;
  readonly publicUrl: string;
  readonly change: "created" | "updated" | "unchanged";
}

export interface PushOptions {
  /** Who gets an email about each request, or null for nobody. Without it, each action keeps its setting. */
  readonly notify?: UpdateAction["notify"];
  /** Allows an action to lose fields, although pages that are deployed may still send them. */
  readonly force?: boolean;
}

/** Reports a gateway action that has a pushed name and is not a public inbox action. */
function nameConflict({ name, endpoint_kind: kind, public: isPublic }: CatalogEntry): Problem[] {
  if (isPublic) return [];
  const key = `actions.${name}`;
  if (kind === "inbox") {
    const message = `The gateway has an inbox action ${name} that is not public, so nothing was pushed.`;
    const hint = `Rename the site's action, or open that one to everyone: foyer gateway actions update ${name} --public`;
    return [{ code: "action_name_taken", key, message, hint }];
  }
  const message = `The gateway has an action ${name} of kind ${kind}, so nothing was pushed.`;
  const hint = `Rename the site's action, or remove that one: foyer gateway actions delete ${name}`;
  return [{ code: "action_name_taken", key, message, hint }];
}

/** Reports fields that the push would remove. This also catches a second site with an action of the same name. */
function removedFields({ name, fields }: Action, existing: CatalogEntry | undefined): Problem[] {
  const lost = Object.keys(existing?.input_fields ?? {}).filter(
    (known) => !fields.some((field) => field.name === known),
  );
  if (lost.length === 0) return [];
  const message = `The gateway's ${name} also has ${lost.join(", ")}, which a deployed site may still send, so nothing was pushed.`;
  return [
    {
      code: "fields_removed",
      key: `actions.${name}`,
      message,
      hint: "If another site uses that action, rename this one. Otherwise add --force.",
    },
  ];
}

async function pushAction(
  client: Client,
  { name, description, fields, time_zone, capacity, guest_pages }: Action,
  existing: CatalogEntry | undefined,
  { notify }: PushOptions,
): Promise<PushedAction> {
  const declared = {
    description,
    input_fields: { ...plainTypes(fields), ...fieldDetails(fields) },
    time_zone,
    capacity,
    guest_pages,
  };
  const pushed = (change: PushedAction["change"], { public_url }: { public_url?: string }): PushedAction => {
    if (public_url) return { name, publicUrl: public_url, change };
    throw new Failure({ code: "action_changed", message: `${name} was changed during the push.`, hint: "Push again." });
  };
  if (!existing) {
    const inbox = { name, endpoint_kind: "inbox", public: true, owner: { kind: "team" } } as const;
    return pushed("created", await client.actions.create({ ...inbox, ...declared, notify: notify ?? undefined }));
  }
  // They are compared as JSON text, because the order of the fields matters: it is the order of the form.
  const current = {
    description: existing.description,
    input_fields: existing.input_fields,
    time_zone: existing.time_zone,
    capacity: existing.capacity,
    guest_pages: existing.guest_pages,
  };
  const hasSameFields = JSON.stringify(declared) === JSON.stringify(current);
  const hasSameNotify = notify === undefined || JSON.stringify(notify) === JSON.stringify(existing.notify ?? null);
  if (hasSameFields && hasSameNotify) return pushed("unchanged", existing);
  // Null removes a rule that the site no longer has. It is sent only then, since an older gateway knows none of these keys.
  const rules = {
    time_zone: time_zone ?? (existing.time_zone ? null : undefined),
    capacity: capacity ?? (existing.capacity ? null : undefined),
    guest_pages: guest_pages ?? (existing.guest_pages ? null : undefined),
  };
  return pushed("updated", await client.actions.update(name, { ...declared, ...rules, notify }));
}

/**
 * Whether a gateway of the first release refused guest pages that the action never asked for. Every site with a title
 * has those, and must still be able to push there.
 */
function refusedUnaskedPages(error: unknown, { guest_pages: pages = {} }: Action): boolean {
  const isUnasked = [pages.title, pages.labels, pages.strings, pages.success_url].every((own) => own === undefined);
  return isUnasked && error instanceof GatewayError && error.details.field === "guest_pages";
}

/** Registers a site's actions as public inbox actions. If any name belongs to something else, it changes nothing. */
export async function pushActions(
  client: Client,
  actions: readonly Action[],
  options: PushOptions = {},
): Promise<PushedAction[]> {
  const catalog = new Map((await client.actions.list()).items.map((entry) => [entry.name, entry]));
  const conflicts = actions.flatMap(({ name }) => catalog.get(name) ?? []).flatMap(nameConflict);
  if (conflicts.length > 0) throw new Failure(conflicts);
  const losses = options.force ? [] : actions.flatMap((action) => removedFields(action, catalog.get(action.name)));
  if (losses.length > 0) throw new Failure(losses);
  const pushed: PushedAction[] = [];
  for (const action of actions) {
    const existing = catalog.get(action.name);
    const result = await pushAction(client, action, existing, options).catch((error: unknown) => {
      if (!refusedUnaskedPages(error, action)) throw error;
      return pushAction(client, { ...action, guest_pages: undefined }, existing, options);
    });
    pushed.push(result);
  }
  return pushed;
}
