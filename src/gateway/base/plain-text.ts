import { isList, type Json } from "../../core/json.ts";

/** A value as a person would write it. */
export function plainText(value: Json | undefined): string {
  if (typeof value === "string") return value;
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (isList(value) && value.every((item) => typeof item !== "object")) return value.map(plainText).join("\n");
  return JSON.stringify(value) ?? "";
}
