import { ApiError } from "../base/errors.ts";

export const OWNER = "mobius.org.owner";
export const ADMIN = "mobius.org.admin";
export const BUILD = "mobius.resource.build";
export const USE = "mobius.resource.use";
export const WORK = "mobius.job.execute";
export const READ_INBOX = "foyer.inbox.read";
export const ANSWER_INBOX = "foyer.inbox.answer";
export const EXECUTE_ALL = "actions.execute.*";

export const ORG_PERMISSIONS: Readonly<Record<string, string>> = {
  [OWNER]: "Make keys for other people.",
  [ADMIN]: "Manage principals, roles and keys, and other people's jobs.",
  [BUILD]: "Create, change and delete actions.",
  [USE]: "Read the catalog, the inbox, jobs and the audit list.",
  [WORK]: "Connect as a worker and claim jobs.",
  [READ_INBOX]: "Read the inbox's requests.",
  [ANSWER_INBOX]: "Confirm, decline and otherwise mark the inbox's requests.",
};

export const SYSTEM_ROLES: Readonly<Record<string, readonly string[]>> = {
  Owner: [OWNER, ADMIN, BUILD, USE, WORK, EXECUTE_ALL],
  Admin: [ADMIN, BUILD, USE, WORK, EXECUTE_ALL],
  User: [BUILD, USE, EXECUTE_ALL],
  Viewer: [USE],
  Worker: [WORK],
  Inbox: [READ_INBOX, ANSWER_INBOX],
};

/** Each of these is a part of a wider permission. */
const INCLUDED_IN = new Map([
  [READ_INBOX, USE],
  [ANSWER_INBOX, BUILD],
]);

export function executePermission(action: string): string {
  return `actions.execute.${action}`;
}

/** The permission to serve one action as a worker. WORK includes it, unless the key is limited to other actions. */
export function servePermission(action: string): string {
  return `${WORK}.${action}`;
}

export function isPermission(name: string): boolean {
  return Object.hasOwn(ORG_PERMISSIONS, name) || /^actions\.execute\.(?:\*|[a-z0-9][\w.-]*(?:\.\*)?)$/.test(name);
}

function covers(held: string, wanted: string): boolean {
  if (held === wanted || held === INCLUDED_IN.get(wanted)) return true;
  if (held === WORK) return wanted.startsWith(`${WORK}.`);
  return held.endsWith("*") && wanted.startsWith(held.slice(0, -1));
}

/** A set of permissions, in which a wildcard covers every name that begins like it. */
export class Rights {
  readonly permissions: readonly string[];

  constructor(permissions: Iterable<string>) {
    this.permissions = [...new Set(permissions)];
  }

  has(permission: string): boolean {
    return this.permissions.some((held) => covers(held, permission));
  }

  /** Keeps only what both these rights and the cap allow. */
  cappedBy(cap: readonly string[] | undefined): Rights {
    if (!cap) return this;
    const other = new Rights(cap);
    return new Rights([...this.permissions.filter((held) => other.has(held)), ...cap.filter((held) => this.has(held))]);
  }

  limitedTo(actions: readonly string[] | undefined): Rights {
    return this.cappedBy(
      actions && [
        OWNER,
        ADMIN,
        BUILD,
        USE,
        ...actions.flatMap((name) => [executePermission(name), servePermission(name)]),
      ],
    );
  }

  require(permission: string): void {
    if (this.has(permission)) return;
    throw new ApiError(
      403,
      "permission_denied",
      `This needs the permission ${permission}. An admin can give you a role that has it.`,
      { permission },
    );
  }

  /** Refuses unless every permission is held, so that nobody grants or takes away more than they have. */
  requireAll(permissions: readonly string[]): void {
    const permission = permissions.find((wanted) => !this.has(wanted));
    if (permission)
      throw new ApiError(
        403,
        "permission_denied",
        `This involves the permission ${permission}, which you do not hold.`,
        { permission },
      );
  }
}
