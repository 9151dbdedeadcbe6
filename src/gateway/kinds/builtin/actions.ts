import { createHash, randomUUID } from "node:crypto";
import type { JsonObject } from "../../../core/json.ts";

/** A read-only action that needs nothing outside the gateway. */
export interface BuiltinAction {
  readonly name: string;
  readonly description: string;
  readonly properties: JsonObject;
  readonly required: readonly string[];
  /** The input has passed the schema. A RangeError means that the caller made a mistake. */
  run(input: JsonObject): JsonObject;
}

function timeNow({ time_zone: zone = "UTC" }: JsonObject): JsonObject {
  const now = new Date();
  const timeZone = String(zone);
  // Swedish writes dates and times as ISO 8601 does.
  const [date, time] = now.toLocaleString("sv", { timeZone }).split(" ");
  const weekday = now.toLocaleDateString("en", { timeZone, weekday: "long" });
  return { now: now.toISOString(), unix: Math.floor(now.getTime() / 1000), time_zone: timeZone, date, time, weekday };
}

export const BUILTIN_ACTIONS: readonly BuiltinAction[] = [
  {
    name: "time.now",
    description: "The current date, time and weekday.",
    properties: { time_zone: { type: "string", maxLength: 100, description: "Such as Europe/Lisbon. Default: UTC." } },
    required: [],
    run: timeNow,
  },
  {
    name: "uuid.generate",
    description: "A random UUID.",
    properties: {},
    required: [],
    run: () => ({ uuid: randomUUID() }),
  },
  {
    name: "text.sha256",
    description: "The SHA-256 hash of a text, in hex.",
    properties: { text: { type: "string" } },
    required: ["text"],
    run: ({ text }) => ({ sha256: createHash("sha256").update(String(text)).digest("hex") }),
  },
];
