export type SqlValue = string | number | null;

/** A statement or a fragment of one, with its values kept apart from its text. One fragment can hold others. */
export class Sql {
  readonly text: string;
  readonly values: readonly SqlValue[];

  constructor(text: string, values: readonly SqlValue[] = []) {
    this.text = text;
    this.values = values;
  }
}

type Part = SqlValue | undefined | Sql;

/** Adds a part's values to a statement's, and gives the text that stands for it. */
function bind(part: Part, values: SqlValue[]): string {
  if (part instanceof Sql) {
    for (const value of part.values) values.push(value);
    return part.text;
  }
  // PostgreSQL refuses a NUL, and SQLite cuts text at it. JSON text holds none, so this touches only messages.
  values.push(typeof part === "string" && part.includes("\0") ? part.replaceAll("\0", "\ufffd") : (part ?? null));
  return "?";
}

/** One set of queries serves SQLite and PostgreSQL. Both have `now_ms()`, the database's clock. */
export function sql(strings: TemplateStringsArray, ...parts: Part[]): Sql {
  const values: SqlValue[] = [];
  return new Sql(
    parts.reduce<string>((text, part, index) => text + bind(part, values) + strings[index + 1], strings[0] ?? ""),
    values,
  );
}

export function joined(parts: readonly Part[], separator = ", "): Sql {
  const values: SqlValue[] = [];
  return new Sql(parts.map((part) => bind(part, values)).join(separator), values);
}

/** Builds the list after `in`. An empty list matches nothing. */
export function list(values: readonly SqlValue[]): Sql {
  return sql`(${joined(values.length > 0 ? values : [null])})`;
}

/** Column names come from our code, never from a request. Undefined values are left out. */
export type Columns = Readonly<Record<string, Part>>;

function namesIn(columns: Columns): string[] {
  return Object.keys(columns).filter((name) => columns[name] !== undefined);
}

/** Builds the columns and values after `insert into table`. Nulls are left to the default. */
export function row(columns: Columns): Sql {
  const values: SqlValue[] = [];
  const names: string[] = [];
  const placeholders: string[] = [];
  for (const name in columns) {
    const part = columns[name];
    if (part === undefined || part === null) continue;
    names.push(name);
    placeholders.push(bind(part, values));
  }
  return new Sql(`(${names.join(", ")}) values (${placeholders.join(", ")})`, values);
}

/** Builds the `name = value` pairs after `set`. */
export function assignments(columns: Columns, separator = ", "): Sql {
  const values: SqlValue[] = [];
  return new Sql(
    namesIn(columns)
      .map((name) => `${name} = ${bind(columns[name], values)}`)
      .join(separator),
    values,
  );
}

/** Builds the condition after `where`: each given column equals its value, and each condition holds. */
export function matching(columns: Columns, ...conditions: (Sql | false | undefined)[]): Sql {
  const held = conditions.filter((condition) => condition instanceof Sql).map((condition) => sql`(${condition})`);
  return joined(
    [assignments(columns, " and "), ...held].filter(({ text }) => text),
    " and ",
  );
}

export const NOW = sql`now_ms()`;
