import type { IntegrationAccess, Selector } from "../../sdk/wire/agents.ts";
import { EXECUTE_ALL, executePermission } from "./rights.ts";

/** The actions and connected accounts that an agent may use. */
export interface Grant {
  readonly selectors: readonly Selector[];
  readonly integrations: readonly IntegrationAccess[];
}

/** A selector as a name or a `prefix.*` pattern. `parcel`, `parcel.*` and `platform.parcel.*` all name one group. */
function patternOf({ selector_type: type, selector }: Selector): string {
  if (type === "exact") return selector;
  const name = selector.replace(new RegExp(`^${type}(?:\\.|$)`), "");
  if (type === "wildcard" || name === "" || name === "*") return "*";
  if (type === "custom") return name;
  return `${(type === "group" ? selector : name).replace(/\.?\*?$/, "")}.*`;
}

/** What a selector looks at. */
export interface SelectedAction {
  readonly name: string;
  readonly isCustom: boolean;
  readonly isReadOnly: boolean;
}

export function selects(selector: Selector, action: SelectedAction): boolean {
  if (selector.read_only && !action.isReadOnly) return false;
  if (selector.selector_type === (action.isCustom ? "platform" : "custom")) return false;
  const pattern = patternOf(selector);
  return selector.selector_type !== "exact" && pattern.endsWith("*")
    ? action.name.startsWith(pattern.slice(0, -1))
    : action.name === pattern;
}

/** An exclusion wins, wherever it stands in the list. */
export function grants(selectors: readonly Selector[], action: SelectedAction): boolean {
  const matching = selectors.filter((selector) => selects(selector, action));
  return matching.length > 0 && !matching.some(({ exclude }) => exclude);
}

/** What someone must hold to give these selectors to an agent, or to make its key. */
export function permissionsForSelectors(selectors: readonly Selector[]): string[] {
  return selectors
    .filter(({ exclude }) => !exclude)
    .map((selector) => (patternOf(selector) === "*" ? EXECUTE_ALL : executePermission(patternOf(selector))));
}
