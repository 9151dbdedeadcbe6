import { posix } from "node:path";
import { Parser } from "htmlparser2";
import type { Problem } from "../../core/problem.ts";
import { mention } from "../../core/text.ts";
import { basePathOf, CONTENT_PATH, decodePath, LLMS_PATH, linkTo, SEARCH_PATH } from "../../format/paths.ts";
import type { ContentIndex } from "../../format/shapes.ts";
import { type Deployment, isAbsent, type ReadResult } from "./deployment.ts";

const MAX_OTHER_ROOTS = 10;

/** The folders of this host that the home page's own links name, such as its canonical address. */
async function foldersNamedByHome(site: Deployment): Promise<string[]> {
  const home = await site.get("/");
  const addresses = [home?.headers.location];
  const onopentag = (name: string, { href }: Record<string, string>): void => {
    if (name === "link" || name === "base") addresses.push(href);
  };
  new Parser({ onopentag }).end(home?.body.toString());
  return addresses.flatMap((address) => {
    const url = address && URL.parse(address, `${site.location}/`);
    return url ? [decodePath(url.pathname)] : [];
  });
}

function withParents(path: string): string[] {
  return path === "/" ? [""] : [path.replace(/\/+$/, ""), ...withParents(posix.dirname(path.slice(0, 500)))];
}

/** Where on this host the agent files are, if they are not at the address given. */
async function findOtherRoot(site: Deployment): Promise<string | undefined> {
  const base = basePathOf(site.location);
  const paths = [`${base}/`, ...(await foldersNamedByHome(site))].filter((path) => /^\/(?!\/)/.test(path));
  const roots = [...new Set(paths.flatMap(withParents))].filter((root) => root !== base);
  for (const root of roots.slice(0, MAX_OTHER_ROOTS)) {
    const { text } = await site.read(root + SEARCH_PATH, "host");
    if (text?.startsWith("[")) return `${new URL(site.location).origin}${linkTo(root)}/`;
  }
  return undefined;
}

/** Returns the address that the whole site redirects to, as when a host adds www. */
async function findRedirectTarget(site: Deployment): Promise<string | undefined> {
  const { location } = (await site.get(SEARCH_PATH, 1))?.headers ?? {};
  const target = location && URL.parse(location, site.location + SEARCH_PATH)?.href;
  return target?.endsWith(SEARCH_PATH) ? target.slice(0, 1 - SEARCH_PATH.length) : undefined;
}

/** Says why there is no site to check at this address. `search` is what came for search.json. */
export async function explainNoSite(site: Deployment, search: ReadResult): Promise<void> {
  const { faults, location } = site;
  if (!isAbsent(search)) return site.reportFault(SEARCH_PATH, search);
  const moved = search.fault === "redirect" && (await findRedirectTarget(site));
  if (moved) {
    const message = `${location}/ redirects to ${mention(moved)}, and readers follow no redirects.`;
    return faults.error({
      code: "redirect",
      message,
      hint: "Check that address, and give it to agents and as site.url.",
    });
  }
  const llms = await site.read(LLMS_PATH);
  if (llms.text?.includes(SEARCH_PATH)) {
    return faults.error({
      code: "hidden_folder",
      message: `${LLMS_PATH} is served, but the /_mira/ folder that it names is not.`,
      hint: "The host probably hides folders that start with _. On GitHub Pages, deploy the build's .nojekyll file too.",
    });
  }
  const other = await findOtherRoot(site);
  if (other) {
    const message = `The agent files are at ${mention(other)}, not at ${location}/.`;
    return faults.error({ code: "wrong_base_path", message, hint: "Check that address, and give it to agents." });
  }
  const hint = "Run `foyer build`, or `foyer index <built folder>`, and deploy the whole folder.";
  if (llms.text !== undefined) {
    const message = `The site has only ${LLMS_PATH}, so agents get no search index, collections or actions.`;
    return faults.warn({ code: "llms_only", message, hint });
  }
  if (search.fault !== "missing_file") site.reportFault(SEARCH_PATH, search);
  const forbidden = (await site.get(SEARCH_PATH, 1))?.status === 403;
  faults.error({
    code: "not_a_site",
    message: `${location}/ has no ${SEARCH_PATH}, ${CONTENT_PATH} or ${LLMS_PATH}.`,
    hint: `${hint} ${forbidden ? "The host answered 403, so a firewall may be turning agents away." : "Check that the address includes any base path."}`,
  });
}

/** Checks that the site is served where it was built for, since the links in its copies and llms.txt assume that. */
export function checkAddress({ faults, location }: Deployment, { site: { url } }: ContentIndex): void {
  const builtFor = (code: Problem["code"], consequence: string): Problem => ({
    code,
    message: `The site was built for ${url ? mention(url) : "the root of a host"}, ${consequence}.`,
    hint: `If ${location}/ is its home, set site.url to that (or give it to \`foyer index --url\`), then build and deploy again.`,
  });
  if (basePathOf(url) !== basePathOf(location))
    faults.error(
      builtFor("wrong_base_path", `but is served under ${mention(`${basePathOf(location)}/`)}, so its links miss`),
    );
  else if (url && URL.parse(url)?.origin !== new URL(location).origin)
    faults.warn(builtFor("other_origin", "so its links lead agents there"));
}
