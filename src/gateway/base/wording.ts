import { isList, type Json } from "../../core/json.ts";

/** `party_size` as "Party size". */
export function labelOf(name: string): string {
  const words = name.replace(/[_.-]+/g, " ").trim() || name;
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** A value as a person would write it. */
export function plainText(value: Json | undefined): string {
  if (typeof value === "string") return value;
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (isList(value) && value.every((item) => typeof item !== "object")) return value.map(plainText).join("\n");
  return JSON.stringify(value) ?? "";
}
