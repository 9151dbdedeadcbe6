export type SqlValue = string | number | null;

/** Text and values, kept apart. Fragments nest. */
export class Sql {
  readonly text: string;
  readonly values: readonly SqlValue[];

  constructor(text: string, values: readonly SqlValue[] = []) {
    this.text = text;
    this.values = values;
  }
}

type Part = SqlValue | undefined | Sql;

/** One set of queries serves SQLite and PostgreSQL. Both have `now_ms()`, the database's clock. */
export function sql(strings: TemplateStringsArray, ...parts: Part[]): Sql {
  let text = strings[0] ?? "";
  const values: SqlValue[] = [];
  for (const [index, part] of parts.entries()) {
    if (part instanceof Sql) values.push(...part.values);
    // PostgreSQL refuses a NUL, and SQLite cuts text at it. JSON text holds none, so this touches only messages.
    else values.push(typeof part === "string" ? part.replaceAll("\0", "\ufffd") : (part ?? null));
    text += (part instanceof Sql ? part.text : "?") + strings[index + 1];
  }
  return new Sql(text, values);
}

export function joined(parts: readonly Part[], separator = ", "): Sql {
  const fragments = parts.map((part) => (part instanceof Sql ? part : sql`${part}`));
  return new Sql(
    fragments.map(({ text }) => text).join(separator),
    fragments.flatMap(({ values }) => values),
  );
}

/** For `in`. An empty list matches nothing. */
export function list(values: readonly SqlValue[]): Sql {
  return sql`(${joined(values.length > 0 ? values : [null])})`;
}

/** Column names come from our code, never from a request. Undefined values are left out. */
type Columns = Readonly<Record<string, Part>>;

function given(columns: Columns): [string, Part][] {
  return Object.entries(columns).filter(([, value]) => value !== undefined);
}

/** For `insert into t ...`. */
export function row(columns: Columns): Sql {
  const entries = given(columns);
  return sql`(${new Sql(entries.map(([name]) => name).join(", "))}) values (${joined(entries.map(([, value]) => value))})`;
}

function pairs(columns: Columns): Sql[] {
  return given(columns).map(([name, value]) => sql`${new Sql(name)} = ${value}`);
}

/** For `set ...`. */
export function assignments(columns: Columns): Sql {
  return joined(pairs(columns));
}

/** For `where ...`: each given column equals its value, and each condition holds. */
export function matching(columns: Columns, ...conditions: (Sql | false | undefined)[]): Sql {
  return joined(
    [
      ...pairs(columns),
      ...conditions.filter((condition) => condition instanceof Sql).map((condition) => sql`(${condition})`),
    ],
    " and ",
  );
}

export const NOW = sql`now_ms()`;
