import { createHash, randomUUID } from "node:crypto";
import type { JsonObject } from "../../../core/json.ts";
import type { Definition } from "../../catalog/definition.ts";

export interface BuiltIn extends Definition {
  /** The input has passed the schema. A RangeError is the caller's mistake. */
  run(input: JsonObject): JsonObject;
}

function builtIn(
  name: string,
  description: string,
  properties: JsonObject,
  required: string[],
  run: BuiltIn["run"],
): [string, BuiltIn] {
  const inputSchema = JSON.stringify({ type: "object", properties, required, additionalProperties: false });
  return [
    name,
    { name, kind: "builtin", description, inputSchema, annotations: { read_only: true, idempotent: true }, run },
  ];
}

function timeNow({ time_zone: zone = "UTC" }: JsonObject): JsonObject {
  const now = new Date();
  const timeZone = String(zone);
  // Swedish writes dates and times as ISO 8601 does.
  const [date, time] = now.toLocaleString("sv", { timeZone }).split(" ");
  const weekday = now.toLocaleDateString("en", { timeZone, weekday: "long" });
  return { now: now.toISOString(), unix: Math.floor(now.getTime() / 1000), time_zone: timeZone, date, time, weekday };
}

export const BUILT_INS: ReadonlyMap<string, BuiltIn> = new Map([
  builtIn(
    "time.now",
    "The current date, time and weekday.",
    { time_zone: { type: "string", maxLength: 100, description: "Such as Europe/Lisbon. Default: UTC." } },
    [],
    timeNow,
  ),
  builtIn("uuid.generate", "A random UUID.", {}, [], () => ({ uuid: randomUUID() })),
  builtIn("text.sha256", "The SHA-256 hash of a text, in hex.", { text: { type: "string" } }, ["text"], ({ text }) => ({
    sha256: createHash("sha256").update(String(text)).digest("hex"),
  })),
]);
