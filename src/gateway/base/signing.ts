import { createHmac } from "node:crypto";
import * as delivery from "../../sdk/delivery.ts";

/** The headers that let a receiver check where a POST came from, and tell a repeat by its id. */
export function signedHeaders(secret: string, version: number, id: string, body: string): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const key = Buffer.from(secret.slice(delivery.SECRET_PREFIX.length), "base64url");
  const signature = createHmac("sha256", key).update(delivery.signedPrefix(id, timestamp)).update(body).digest("hex");
  return {
    [delivery.HEADERS.signature]: `sha256=${signature}`,
    [delivery.HEADERS.signatureVersion]: "v1",
    [delivery.HEADERS.timestamp]: timestamp,
    [delivery.HEADERS.deliveryId]: id,
    [delivery.HEADERS.secretVersion]: String(version),
    "idempotency-key": id,
  };
}
