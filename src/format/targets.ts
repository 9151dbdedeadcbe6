/** The hosts for which a build can write a site's own handler. */
export const TARGET_NAMES = ["cloudflare", "netlify", "vercel"] as const;
export type TargetName = (typeof TARGET_NAMES)[number];
