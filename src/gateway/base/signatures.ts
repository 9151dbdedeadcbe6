import { createHmac } from "node:crypto";
import { HEADERS, SECRET_PREFIX, signedPrefix } from "../../sdk/delivery.ts";

export interface Signable {
  readonly id: string;
  /** Unix seconds. */
  readonly timestamp: string;
  readonly body: string;
}

function keyOf(secret: string): Buffer {
  return Buffer.from(secret.slice(SECRET_PREFIX.length), "base64url");
}

export function mobiusHeaders(secret: string, version: number, delivery: Signable): Record<string, string> {
  const { id, timestamp, body } = delivery;
  const signature = createHmac("sha256", keyOf(secret)).update(signedPrefix(id, timestamp)).update(body).digest("hex");
  return {
    [HEADERS.signature]: `sha256=${signature}`,
    [HEADERS.signatureVersion]: "v1",
    [HEADERS.timestamp]: timestamp,
    [HEADERS.deliveryId]: id,
    [HEADERS.secretVersion]: String(version),
  };
}

export function standardWebhooksHeaders(secret: string, { id, timestamp, body }: Signable): Record<string, string> {
  const signature = createHmac("sha256", keyOf(secret)).update(`${id}.${timestamp}.`).update(body).digest("base64");
  return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` };
}

/** The same key in plain base64, since the Standard Webhooks libraries do not read base64url. */
export function standardWebhooksSecret(secret: string): string {
  return SECRET_PREFIX + keyOf(secret).toString("base64");
}
