import type { PermissionCatalog } from "../../sdk/wire/access.ts";
import { ADMIN, EXECUTE_ALL, executePermission, ORG_PERMISSIONS, OWNER, SYSTEM_ROLES } from "./rights.ts";

/** Every permission that a role can hold, given the actions that exist. */
export function permissionCatalog(actions: readonly { name: string; risk: string }[]): PermissionCatalog {
  const common = { assignable: true, user_kinds: ["human", "service", "agent"] };
  const prefixes = new Set(actions.flatMap(({ name }) => (name.includes(".") ? [`${name.split(".")[0]}.`] : [])));
  return {
    items: [
      ...Object.entries(ORG_PERMISSIONS).map(([id, description]) => {
        const risk = id === OWNER || id === ADMIN ? "critical" : "medium";
        return { id, label: id, description, scope: "org" as const, category: "organization", risk, ...common };
      }),
      ...actions.map(({ name, risk }) => {
        return {
          id: executePermission(name),
          label: name,
          description: `Run ${name}.`,
          scope: "action" as const,
          category: "actions",
          risk,
          ...common,
        };
      }),
    ],
    presets: Object.entries(SYSTEM_ROLES).map(([label, permissions]) => {
      return {
        id: label.toLowerCase(),
        label,
        description: `The ${label} system role.`,
        scope: "org",
        permissions: [...permissions],
      };
    }),
    action_groups: ["", ...prefixes].map((prefix) => ({
      id: prefix ? executePermission(`${prefix}*`) : EXECUTE_ALL,
      label: `${prefix}*`,
      source: "catalog",
      children: actions.filter(({ name }) => name.startsWith(prefix)).map(({ name }) => executePermission(name)),
    })),
  };
}
