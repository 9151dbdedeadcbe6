import { count, shorten } from "../../core/text.ts";
import type { SiteForm } from "../../publisher/forms/suggest.ts";
import { printMessage, printResult } from "../base/terminal.ts";

const FORMS_SHOWN = 20;

function formLine({ files, endpoint, suggestion, skipped }: SiteForm): string {
  const place = files.length > 1 ? `${files[0]} and ${files.length - 1} more` : files[0];
  const verdict = suggestion ? `It can be the action ${suggestion.name}.` : `Skipped: ${skipped}`;
  return `  ${place}: POST ${shorten(endpoint, 120)}\n    ${verdict}`;
}

/** Lists a site's forms, and with `printsConfig` gives their actions as the result. */
export function printForms(forms: readonly SiteForm[], printsConfig: boolean): void {
  const suggestions = forms.flatMap(({ suggestion }) => suggestion ?? []);
  if (forms.length > 0) printMessage(["Forms:", ...forms.slice(0, FORMS_SHOWN).map(formLine)].join("\n"));
  if (forms.length > FORMS_SHOWN) printMessage(`  … and ${forms.length - FORMS_SHOWN} more. --json lists them all.`);
  if (!printsConfig) {
    if (suggestions.length > 0)
      printMessage("None is published as an action. --suggest-actions prints a config for them.");
    return;
  }
  if (suggestions.length === 0) {
    printMessage(forms.length > 0 ? "No form is left to suggest." : 'No page has a form with method="post".');
    return;
  }
  const actions = Object.fromEntries(suggestions.map(({ name, action }) => [name, action]));
  printResult(JSON.stringify({ actions }, null, 2));
  printMessage(
    `To publish ${count(suggestions.length, "action")}, put this in mira.config.json, say in each description what it is for, and index again.`,
  );
}
