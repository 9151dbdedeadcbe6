import * as z from "zod";
import { id, jsonObject, label, timestamps } from "./common.ts";

/** The most that an OpenAPI document may hold. */
export const MAX_DOCUMENT_BYTES = 32 * 1024 * 1024;

/** Stands for an account that has gone, wherever one is referred to. What needs it fails, and uses no other account. */
export const REVOKED_ACCOUNT = "(revoked)";

const owner = z.strictObject({ kind: z.enum(["organization", "person", "agent"]), id: id.nullish() });
const prefix = z
  .string()
  .regex(/^[a-z][a-z0-9_-]{0,31}$/, "must be up to 32 lowercase letters, digits, _ and -, starting with a letter");

export const createAccount = z.strictObject({
  provider: id.describe("email, mcp or openapi."),
  name: label,
  prefix: prefix.optional().describe("For mcp and openapi: its tools are called <prefix>.<tool>."),
  owner: owner.default({ kind: "organization" }),
  credentials: jsonObject.describe(
    "For email: {host, port, from, user?, password?, security?}. For mcp: {url, token?, headers?}. For openapi: {url, document, headers?, only?}. Never read back.",
  ),
});

export const updateAccount = z.strictObject({
  name: label.optional(),
  credentials: jsonObject.optional().describe("Replaces them whole."),
});

const skippedOperation = z.object({ operation: z.string(), reason: z.string() });

export const account = z.object({
  id,
  provider: id,
  name: label,
  prefix,
  owner,
  actions: z.array(z.string()),
  skipped: z.array(skippedOperation).optional().describe("For openapi: the operations that are not actions, and why."),
  ...timestamps,
});

export const accountChanges = z.object({
  added: z.array(z.string()),
  removed: z.array(z.string()),
  changed: z.array(z.string()).describe("Actions whose request, input, description or annotations differ."),
  skipped: z.array(skippedOperation),
});

export type CreateAccount = z.input<typeof createAccount>;
export type UpdateAccount = z.input<typeof updateAccount>;
export type Account = z.output<typeof account>;
export type AccountChanges = z.output<typeof accountChanges>;
export type SkippedOperation = z.output<typeof skippedOperation>;
