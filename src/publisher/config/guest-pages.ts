import type * as z from "zod";
import { type GuestPages, wordingFaults } from "../../core/guest-pages.ts";
import { oneLine, shorten } from "../../core/text.ts";
import type { Action } from "../../format/action.ts";
import { publicUrl } from "../../format/paths.ts";
import type { ConfigChecker } from "./checker.ts";
import type { siteSection } from "./schema.ts";

type Declared = Omit<GuestPages, "site_name" | "site_url">;

const MAX_NAME_LENGTH = 150;

/** What the gateway needs to speak to an action's guests as the site would. It is undefined if the site gives nothing. */
export function readGuestPages(
  check: ConfigChecker,
  { name, fields }: Action,
  { title, lang, labels, strings, success_url: successUrl }: Declared,
  site: z.output<typeof siteSection>,
): GuestPages | undefined {
  const path = ["actions", name];
  const fieldNames = fields.map((field) => field.name);
  for (const fault of wordingFaults({ labels, strings }, fieldNames))
    check.refuse([...path, ...fault.path], fault.message, fault.hint);
  const isSitePath = successUrl?.startsWith("/");
  if (isSitePath && !site.url)
    check.refuse([...path, "success_url"], "is a path, and the site has no address.", "Set site.url.");
  const root = site.url && publicUrl(site.url, "");
  const pages: GuestPages = {
    site_name: shorten(oneLine(site.title ?? "").trim(), MAX_NAME_LENGTH) || undefined,
    site_url: root && `${root}/`,
    lang: lang ?? site.lang,
    title,
    labels,
    strings,
    success_url: isSitePath ? `${root}${successUrl}` : successUrl,
  };
  return Object.values(pages).some((value) => value !== undefined) ? pages : undefined;
}
