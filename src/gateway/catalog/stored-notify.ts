import type { Approval, Notify } from "../../sdk/wire/actions.ts";

/** `notify` as it is stored. Its `url` has only the origin, and `sealed_url` has the whole address. */
export interface StoredNotify extends Notify {
  readonly sealed_url?: string;
}

export interface StoredApproval extends Approval {
  readonly notify?: StoredNotify;
}

export function presentNotify({ sealed_url: _sealed, ...shown }: StoredNotify): Notify {
  return shown;
}

export function presentApproval(stored: string): Approval {
  const approval: StoredApproval = JSON.parse(stored);
  return approval.notify ? { ...approval, notify: presentNotify(approval.notify) } : approval;
}
