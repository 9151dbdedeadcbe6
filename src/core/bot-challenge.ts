import type { FetchAnswer } from "./fetcher.ts";

/** The titles and first words that firewalls give their challenge pages. */
const CHALLENGE_WORDS =
  /<(?:title|h1|h2)\b[^>]*>\s*(?:just a moment|one moment, please|attention required|checking (?:your browser|if the site)|(?:please )?verify (?:that )?you(?: a|'|’)re (?:a )?human|are you (?:a )?(?:human|robot)|making sure you(?:&#39;|'|’)re not a bot|(?:vercel )?security check(?:point)?\s*<|human verification|ddos-guard|pardon our interruption|bot verification|robot (?:check|challenge))/i;
const CAPTCHA = /captcha|challenge-platform|turnstile|_incapsula_/i;
const BYTES_READ = 50_000;

/** Whether an answer is a firewall's test for robots, and not the page or file that was asked for. */
export function isBotChallenge({ status, headers, body }: FetchAnswer): boolean {
  if (headers["cf-mitigated"] || headers["x-amzn-waf-action"] || headers["x-vercel-mitigated"]) return true;
  const start = new TextDecoder().decode(body.subarray(0, BYTES_READ));
  if ([403, 429, 503].includes(status)) return CHALLENGE_WORDS.test(start) || CAPTCHA.test(start);
  // An article may have such a heading too, but it has paragraphs as well.
  return CHALLENGE_WORDS.test(start) && (start.match(/<p[\s>]/gi)?.length ?? 0) <= 3 && /<script|<form/i.test(start);
}
