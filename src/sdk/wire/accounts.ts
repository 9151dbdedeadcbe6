import * as z from "zod";
import { id, jsonObject, label, timestamps } from "./common.ts";

const owner = z.strictObject({ kind: z.enum(["organization", "person", "agent"]), id: id.nullish() });
const prefix = z
  .string()
  .regex(/^[a-z][a-z0-9_-]{0,31}$/, "must be up to 32 lowercase letters, digits, _ and -, starting with a letter");

export const createAccount = z.strictObject({
  provider: id.describe("email or mcp."),
  name: label,
  prefix: prefix.optional().describe("For mcp: its tools are called <prefix>.<tool>."),
  owner: owner.default({ kind: "organization" }),
  credentials: jsonObject.describe(
    "For email: {host, port, from, user?, password?, security?}. For mcp: {url, token?, headers?}. Never read back.",
  ),
});

export const updateAccount = z.strictObject({
  name: label.optional(),
  credentials: jsonObject.optional().describe("Replaces them whole."),
});

export const account = z.object({
  id,
  provider: id,
  name: label,
  prefix,
  owner,
  actions: z.array(z.string()),
  ...timestamps,
});

export type CreateAccount = z.input<typeof createAccount>;
export type UpdateAccount = z.input<typeof updateAccount>;
export type Account = z.output<typeof account>;
