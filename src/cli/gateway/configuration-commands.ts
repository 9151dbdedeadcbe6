import type { Subcommand } from "./subcommand.ts";

export const configurationCommands: Subcommand[] = [
  {
    usage: "export",
    description: "print actions, accounts, policies, agents and roles as one JSON file, with variables for secrets",
    run: (client) => client.configuration.export(),
    print: async (reply) => (await import("./configuration.ts")).printConfiguration(reply),
  },
  {
    usage: "apply <file>",
    description: "show how the gateway differs from such a file, and make it match",
    options: {
      "--dry-run": "check the file and show the difference, but change nothing",
      "--prune": "also delete what a section of the file lacks",
    },
    run: async (client, { args: [file = ""], flags }) => {
      const options = { variables: process.env, dryRun: flags.dryRun === true, prune: flags.prune === true };
      return client.configuration.apply((await import("./configuration.ts")).readConfiguration(file), options);
    },
    print: async (reply) => (await import("./configuration.ts")).printChanges(reply),
  },
];
