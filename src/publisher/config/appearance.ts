import * as z from "zod";
import { isList, isObject, type Json } from "../../core/json.ts";
import { mention } from "../../core/text.ts";
import type { ConfigChecker } from "./checker.ts";
import { configFile, fontSection, foyerSection } from "./schema.ts";

export type Font = z.output<typeof fontSection>;

/** The options that only visitors see. */
export interface Appearance {
  readonly scheme?: "dark" | "light" | "system";
  /** CSS custom properties, by their names without the two dashes. */
  readonly theme: readonly (readonly [string, string])[];
  readonly fonts: readonly Font[];
  readonly highlight?: boolean;
}

function readTheme(check: ConfigChecker, path: readonly string[], value: Json | undefined): Appearance["theme"] {
  return check.members(path, value).flatMap(([name, member]) => {
    const inner = [...path, name];
    if (!/^[A-Za-z\d-]+$/.test(name)) {
      check.refuse(inner, "is not a name for CSS.", "Use ASCII letters, digits and -.");
      return [];
    }
    if (isObject(member)) return readTheme(check, inner, member);
    const isCssValue = typeof member === "number" || (typeof member === "string" && !/[{};<]/.test(member));
    if (isCssValue) return [[inner.slice(1).join("-"), String(member)] as const];
    check.refuse(inner, `must be a CSS value, got ${mention(member)}.`, "Give text with no {, }, ; or <.");
    return [];
  });
}

function readFonts(check: ConfigChecker, value: Json = []): Font[] {
  if (!isList(value)) check.refuse(["fonts"], `must be a list, got ${mention(value)}.`, "Write it between [ and ].");
  return (isList(value) ? value : []).flatMap(
    (font, at) => fontSection.safeParse(check.section(["fonts", String(at)], font, fontSection)).data ?? [],
  );
}

export function readAppearance(
  check: ConfigChecker,
  top: ReadonlyMap<string, Json>,
  own: ReadonlyMap<string, Json>,
): Appearance {
  const { scheme } = check.section(
    [],
    { scheme: top.get("scheme") },
    z.strictObject({ scheme: configFile.shape.scheme }),
  );
  const { highlight } = check.section(
    ["foyer"],
    { highlight: own.get("highlight") },
    foyerSection.pick({ highlight: true }),
  );
  return {
    scheme,
    highlight,
    theme: readTheme(check, ["theme"], top.get("theme")),
    fonts: readFonts(check, top.get("fonts")),
  };
}
