import { Command, Option } from "commander";
import { VERSION } from "../core/version.ts";
import { TARGET_NAMES } from "../format/targets.ts";
import { resolveHeaders, withHeaderOption } from "./base/headers.ts";
import { gatewayMcpAddress, hostName, webAddress, wholeNumber } from "./base/values.ts";
import { addGatewayCommands } from "./gateway/registry.ts";
import { CLIENT_NAMES } from "./site/clients.ts";
import { locationsOf, locationsOrProject, maxPagesOption, typedSitesOf, withSiteOptions } from "./site/site-options.ts";

function maxResultOption(): Option {
  return new Option("--max-result <KB>", "the size of a result, unless its caller asks for more")
    .argParser(wholeNumber(1, 16_000))
    .default(24);
}

function targetOption(): Option {
  return new Option("--target <host>", "also write the site's own /mcp, and the files that this host needs").choices(
    TARGET_NAMES,
  );
}

/** Each command's code is loaded only when it runs. */
export function createProgram(): Command {
  const program = new Command("foyer")
    .description("Lets AI agents read a website and act on it, with the person's agreement.")
    .version(VERSION)
    .exitOverride()
    .showHelpAfterError("Add --help to see the options.");

  program
    .command("new <folder>")
    .description("make a starter site with one action")
    .action(async (folder) => (await import("./site/new.ts")).runNew(folder));

  program
    .command("dev")
    .description("preview a project or an indexed folder with live reload, MCP at /mcp and an inbox for its actions")
    .option("--root <folder>", "the project", ".")
    .option("--port <port>", "the port on 127.0.0.1", wholeNumber(0, 65_535), 4321)
    .action(async (flags) => (await import("./site/dev.ts")).runDev(flags));

  program
    .command("build")
    .description("build a Mira project, or a plain folder of Markdown")
    .option("--root <folder>", "the project", ".")
    .option("--out <folder>", "where to write, relative to the root", "dist")
    .addOption(targetOption())
    .option("--keep-going", "leave out broken pages, and list them")
    .option("--strict", "fail on broken links, missing images and split YAML values")
    .option("--json", "print the report as one line of JSON")
    .action(async (flags) => (await import("./site/build.ts")).runBuild(flags));

  withHeaderOption(program.command("index <folder>"))
    .description("add the agent files to a site that any generator built, or crawl a URL into --out")
    .option("--out <folder>", "where to save the crawl, when a URL is given in place of the folder")
    .addOption(maxPagesOption())
    .option("--url <site>", "where the site is served (default: from its canonical links or sitemap)", webAddress)
    .option("--config <file>", "a config with actions and options (default: mira.config.json, if there is one)")
    .addOption(targetOption())
    .option("--strict", "fail if a page's copy lost anything")
    .option("--explain <page>", "show where each passage of one page went, and why")
    .option("--suggest-actions", "print a config that makes actions of the site's forms")
    .option("--json", "print the report as one line of JSON")
    .action(async (folder, { header, ...flags }, command) =>
      (await import("./site/index-folder.ts")).runIndex(
        folder,
        { ...flags, headers: resolveHeaders(header, command) },
        command,
      ),
    );

  program
    .command("form <action>")
    .description("print an action's HTML form, to paste into any site")
    .option("--root <folder>", "the folder that holds mira.config.json", ".")
    .option("--config <file>", "a config with another name or place")
    .option("--submit <label>", "the words on its button", "Send")
    .action(async (name, flags) => (await import("./site/form.ts")).runForm(name, flags));

  withSiteOptions(
    program
      .command("mcp")
      .description("serve the tools of one site or several over MCP, on standard input and output or HTTP"),
  )
    .option("--http <port>", "serve at /mcp on this port, or on any free one for 0", wholeNumber(0, 65_535))
    .option("--host <address>", "where --http listens (default: 127.0.0.1)", hostName)
    .option(
      "--allow-host <name>",
      "a name by which other machines reach --http; may be repeated",
      (name, names: string[] = []) => [...names, hostName(name)],
    )
    .option("--private", "make --http need FOYER_MCP_TOKEN for reading too; --header implies it")
    .addOption(
      new Option("--consent <mode>", "ask through the client where it can, by one-time confirmation, or in the browser")
        .choices(["auto", "token", "browser"])
        .default("auto"),
    )
    .addOption(maxResultOption())
    .action(async (flags, command) =>
      (await import("./site/mcp.ts")).runMcp(locationsOrProject(command), flags, command),
    );

  withSiteOptions(program.command("call").description("run one tool; an action asks here before it sends"))
    .argument("<tool>", "such as search, read_page or one of the site's actions")
    .argument("[arguments...]", "each as name=value")
    .addOption(
      new Option("--consent <mode>", "ask at the terminal, or in the browser")
        .choices(["auto", "browser"])
        .default("auto"),
    )
    .addOption(maxResultOption())
    .action(async (tool, pairs, _flags, command) =>
      (await import("./site/call.ts")).runCall(locationsOf(command), tool, pairs, command),
    );

  withSiteOptions(program.command("connect").description("print the config to paste into an MCP client"))
    .addOption(new Option("--client <name>", "the client to write it for").choices(CLIENT_NAMES).default("generic"))
    .option("--stdio", "run Foyer on this machine, even if the site has an MCP address of its own")
    .addOption(
      new Option("--gateway <url>", "a gateway, in place of a site; end it in ?tools=search for a large catalog")
        .argParser(gatewayMcpAddress)
        .conflicts(["root", "dir", "url", "stdio", "maxPages"]),
    )
    .action(async (flags, command) =>
      flags.gateway
        ? (await import("./site/connect-gateway.ts")).runConnectGateway(flags.gateway, flags.client)
        : (await import("./site/connect.ts")).runConnect(typedSitesOf(command), flags),
    );

  withHeaderOption(program.command("check <url>"))
    .description("find what is wrong with a deployed site, for agents; it sends no action")
    .option(
      "--sample <count>",
      "the most pages to fetch, and files of each other kind (default: 200)",
      wholeNumber(1, 1_000_000),
    )
    .option("--strict", "fail on warnings too")
    .option("--json", "print the report as one line of JSON")
    .action(async (url, { header, ...flags }, command) =>
      (await import("./site/check.ts")).runCheck(url, { ...flags, headers: resolveHeaders(header, command) }),
    );

  addGatewayCommands(program);
  return program;
}
