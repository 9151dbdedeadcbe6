import { hash, randomBytes, randomUUID } from "node:crypto";

let lastTick = 0;

/** Ids sort by when they were made, so one index serves both lookups and pages. */
export function newId(prefix: string): string {
  lastTick = Math.max(lastTick + 1, Date.now() * 1024);
  return `${prefix}_${lastTick.toString(16).padStart(14, "0")}${randomUUID().slice(-12)}`;
}

/** A UUID of version 7, which starts with the time. An index takes ids in order with far fewer writes than random ones. */
export function newRequestId(): string {
  const time = Date.now().toString(16).padStart(12, "0");
  return `${time.slice(0, 8)}-${time.slice(8)}-7${randomUUID().slice(15)}`;
}

/** Derives an id from another by changing its prefix, as a delivery's id is derived from its job's. */
export function relatedId(prefix: string, id: string): string {
  return id.replace(/^[a-z]+/, prefix);
}

export function newSecret(prefix: string): string {
  return prefix + randomBytes(32).toString("base64url");
}

export function sha256(text: string): string {
  return hash("sha256", text);
}
