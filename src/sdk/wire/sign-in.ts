import * as z from "zod";
import { id, timestamp } from "./common.ts";

export const createSignInLink = z.strictObject({
  expires_in_minutes: z.int().min(1).max(10_080).optional().describe("Default: 60."),
});

export const signInLink = z.object({
  url: z.string().describe("It signs one browser in, once. It is shown only here."),
  key_id: id.describe("Revoke this key to end the link, and the session that it began."),
  expires_at: timestamp,
});

export const oauthSettings = z.strictObject({
  registration: z
    .enum(["open", "documents_only", "off"])
    .describe("Which new assistants people may connect: any, only those with a metadata document, or none."),
});

export type CreateSignInLink = z.output<typeof createSignInLink>;
export type SignInLink = z.output<typeof signInLink>;
export type OAuthSettings = z.output<typeof oauthSettings>;
