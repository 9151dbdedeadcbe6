import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { openSite } from "../../app/open-site.ts";
import { ownAddressOf } from "../../app/own-address.ts";
import { serverNameOf } from "../../app/site-location.ts";
import { Failure } from "../../core/problem.ts";
import { type TypedHeader, variablesIn } from "../base/headers.ts";
import { printMessage, printResult } from "../base/terminal.ts";
import { CLIENTS, type ClientName, type ClientProfile, isWebClient, urlSetupFor } from "./clients.ts";
import { DEFAULT_MAX_PAGES, placeOf, type TypedSite } from "./site-options.ts";

interface ConnectFlags {
  readonly client: ClientName;
  readonly maxPages: number;
  readonly stdio?: boolean;
}

/** A value that holds only variables, with a scheme or cookie names. Any other text may be a secret. */
const WITHOUT_SECRET = /^(?:(?:bearer|basic|token) +)?(?:(?:[\w.-]+=)?\$\{\w+\}[;:, ]*)+$/i;

/** Puts a variable of its own in place of each value that may hold a secret, and says what to set it to. */
function withoutSecrets(sites: readonly TypedSite[]): { sites: TypedSite[]; advice: string[] } {
  const advice: string[] = [];
  const taken = new Set<string>();
  const hide = (site: TypedSite, { name, value }: TypedHeader): TypedHeader => {
    if (WITHOUT_SECRET.test(value)) return { name, value };
    let variable = `FOYER_${serverNameOf([placeOf(site)])}_${name}`.toUpperCase().replace(/\W/g, "_");
    if (taken.has(variable)) variable += `_${taken.size + 1}`;
    taken.add(variable);
    advice.push(`The value of ${name} for ${site.place} is not printed. Set ${variable} to the whole of it.`);
    return { name, value: `\${${variable}}` };
  };
  return { sites: sites.map((site) => ({ ...site, headers: site.headers.map((each) => hide(site, each)) })), advice };
}

/** Paths are absolute, since desktop clients start servers without the shell's PATH or working folder. */
function flagsFor({ kind, place, headers }: TypedSite): string[] {
  const headerFlags = headers.flatMap(({ name, value }) => ["--header", `${name}: ${value}`]);
  return [`--${kind}`, kind === "url" ? place : resolve(place), ...headerFlags];
}

function adviceOnVariables(sites: readonly TypedSite[]): string[] {
  const names = new Set(sites.flatMap(({ headers }) => headers.flatMap(({ value }) => variablesIn(value))));
  if (names.size === 0) return [];
  return [
    `The server needs ${[...names].join(", ")} in its environment. ` +
      "If your client does not pass on your variables, add them under env in this config.",
  ];
}

export async function runConnect(
  typed: readonly TypedSite[],
  { client, maxPages, stdio }: ConnectFlags,
): Promise<void> {
  const places = typed.map(placeOf);
  // Opening the sites reports a missing folder or a bad address now. Later, the client would fail without saying why.
  await openSite(places).close();
  const [only] = places;
  const mayUseAddress = only && places.length === 1 && !stdio && typed[0]?.headers.length === 0;
  const address = mayUseAddress ? await ownAddressOf(only) : undefined;
  const setup = address && urlSetupFor(client, serverNameOf(places), address);
  if (setup) {
    printMessage(
      `The site has an MCP address of its own, which needs no sign-in. --stdio runs Foyer here instead.\n${setup.message}`,
    );
    return printResult(setup.config);
  }
  if (isWebClient(client)) {
    throw new Failure({
      code: "broken_mcp",
      message: `${client} needs the site's own MCP address, and none was found. The site has none, or did not answer.`,
      hint: "Give one site, with no --header or --stdio, and try `foyer check` on it. Its owner can add an address with `--target`.",
    });
  }
  const { configFile, needs, format }: ClientProfile = CLIENTS[client];
  const { sites, advice } = withoutSecrets(typed);
  const args = [
    realpathSync(process.argv[1] ?? ""),
    "mcp",
    ...sites.flatMap(flagsFor),
    ...(maxPages === DEFAULT_MAX_PAGES ? [] : ["--max-pages", String(maxPages)]),
    ...(needs?.flags ?? []),
  ];
  const variables = Object.entries(process.env).filter(([name, value]) => value && needs?.variables?.includes(name));
  const env = variables.length > 0 ? Object.fromEntries(variables) : undefined;
  const opening = [`Add this to ${configFile}.`, needs?.reason].filter(Boolean).join(" ");
  printMessage([opening, ...advice, ...adviceOnVariables(sites)].join("\n"));
  printResult(format({ name: serverNameOf(places), command: process.execPath, args, env }));
}
