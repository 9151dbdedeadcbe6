// Which folders of src/ may import which. `npm run lint` enforces it, and docs/architecture.md explains it.

/** Stands for the files directly in a folder. Where it is not listed, they may import every subfolder. */
const FILES = "*";

/** Each layer may import only the layers before it. The folders in a nested list may not import each other. */
function layers(...ordered) {
  const rules = {};
  for (const layer of ordered) {
    const earlier = Object.keys(rules);
    for (const name of [layer].flat()) rules[name] = earlier;
  }
  return rules;
}

/** For each folder that has subfolders: what each of them may import. A rule may name only those listed before it. */
export const folders = {
  src: {
    core: [],
    format: ["core"],
    net: ["core"],
    search: ["core", "format"],
    transport: ["core"],
    sdk: ["core"],
    publisher: ["core", "format", "search"],
    reader: ["core", "format", "search"],
    actions: ["core", "format", "net"],
    browser: ["core", "format", "search", "actions"],
    crawl: ["core", "format", "net", "search", "publisher", "reader"],
    mcp: ["core", "format", "search", "reader", "actions"],
    handler: ["core", "format", "transport", "reader", "actions", "mcp"],
    gateway: ["core", "net", "search", "transport", "sdk"],
    app: ["core", "format", "net", "transport", "sdk", "publisher", "reader", "actions", "crawl", "mcp", "gateway"],
    cli: ["core", "format", "transport", "sdk", "publisher", "actions", "gateway", "app"],
  },
  "src/core": layers(FILES, ["fields", "openapi"]),
  "src/search": layers(["analysis", "layout"], "organize", ["write", "query"]),
  "src/reader": layers("catalog.ts", "source.ts", "files", ["pages", "entries"]),
  "src/browser": layers("confirm"),
  "src/handler": layers(FILES, "functions"),
  "src/sdk": layers("wire"),
  "src/mcp": layers("read", FILES, "several"),
  "src/app": layers(["sources", "push", "bridge"], ["check", "dev"]),
  "src/cli": layers("base", ["site", "gateway"]),

  "src/publisher": layers(
    ["base", "site", "threads"],
    ["input", "html"],
    "styles",
    ["config", "markdown", "output"],
    ["html-to-markdown", "template", "markup", "theme"],
    "forms",
    ["convert", "hosts"],
    "emit",
    "sources",
    "pipeline",
    "incremental",
  ),
  "src/publisher/markdown": layers(FILES, "dialects"),
  "src/publisher/convert": layers("common", ["pdf", "openapi"], "html", "markdown"),
  "src/publisher/hosts": layers("common"),
  "src/publisher/emit": layers("common", ["agents", "visitors"]),
  "src/publisher/sources": layers("common", "pages", ["project", "markdown-folder", "html-folder"]),

  "src/gateway": layers(
    "base",
    "store",
    "services",
    "access",
    "catalog",
    "jobs",
    "notices",
    "approvals",
    "agents",
    "kinds",
    "oauth",
    "manage",
    ["configuration", "admin"],
    "web",
  ),
  "src/gateway/kinds": layers(["builtin", "http", "inbox", "worker", "provider"]),
  "src/gateway/kinds/inbox": layers("languages"),
  "src/gateway/kinds/provider": layers(["provider.ts", "secrets.ts"], "openapi"),
  "src/gateway/web": layers("http", "pages", "api", "console", "mcp", "oauth", "public"),
  "src/gateway/web/api": layers("routes"),
};

/** These run in browsers and on edge hosts, so neither they nor anything that they import may use Node. */
export const withoutNode = [
  "src/core",
  "src/search",
  "src/reader",
  "src/mcp/read",
  "src/browser",
  "src/handler/index.ts",
  "src/sdk/client.ts",
  "src/sdk/receiver.ts",
];

/** The packages that such code may import, because they too run without Node. */
export const portablePackages = [
  "@modelcontextprotocol/server",
  "hono",
  "@orama/stemmers",
  "fastest-levenshtein",
  "ipaddr.js",
  "js-yaml",
  "lru-cache",
  "porter2",
  "zod",
];
