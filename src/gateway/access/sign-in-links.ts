import type { CreateSignInLink, SignInLink } from "../../sdk/wire/sign-in.ts";
import { badField } from "../base/errors.ts";
import { newId } from "../base/ids.ts";
import type { Services } from "../services/services.ts";
import { isoTime } from "../store/rows.ts";
import { rightsOf } from "./assignments.ts";
import { recordAuditEvent } from "./audit-events.ts";
import type { Caller } from "./callers.ts";
import { issueToken, LIFETIME_MS } from "./console-tokens.ts";
import { insertKey } from "./keys.ts";
import { getPrincipal } from "./principals.ts";

/** A session stands for a key, so the link gets one whose secret nobody has. Revoking that ends the link and its session. */
export function createSignInLink(
  { database, url }: Services,
  caller: Caller,
  personId: string,
  { expires_in_minutes: minutes }: CreateSignInLink,
): Promise<SignInLink> {
  return database.transaction(async (transaction) => {
    const person = await getPrincipal(transaction, caller.orgId, personId);
    if (person.kind !== "human" || person.state !== "active")
      throw badField("id", 'must name a person: an active principal of kind "human".');
    caller.rights.requireAll((await rightsOf(transaction, personId)).permissions);
    const lifetimeMs = minutes === undefined ? LIFETIME_MS.sent_link : minutes * 60_000;
    const expiresAt = Date.now() + lifetimeMs;
    const key = {
      name: `sign-in ${newId("link")}`,
      principal_id: personId,
      expires_at: isoTime(expiresAt + LIFETIME_MS.session),
    };
    const { id } = await insertKey(transaction, caller.orgId, key, { purpose: "sign_in_link" });
    const details = { person_id: personId, expires_at: isoTime(expiresAt) };
    await recordAuditEvent(transaction, caller, "sign_in_link.created", id, details);
    const token = await issueToken(transaction, "sent_link", { keyId: id }, lifetimeMs);
    return { url: `${url}/console/welcome?token=${token}`, key_id: id, expires_at: details.expires_at };
  });
}
