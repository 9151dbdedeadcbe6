// The migration that keeps lists quick in a large database: indexes, and tables that triggers derive from others.
// Like any other migration, the SQL that it gives never changes.

/** A table of counts, which triggers keep equal to the rows that it counts, whatever statement changes those. */
interface Counts {
  readonly table: string;
  readonly source: string;
  readonly keyColumns: readonly string[];
  /** Each function takes the name of a row of the source, and gives SQL about that row. */
  isCounted(row: string): string;
  keysOf(row: string): string[][];
}

const INVOCATION_COUNTS: Counts = {
  table: "invocation_counts",
  source: "jobs",
  keyColumns: ["org_id", "action_name", "hour", "stage", "viewers"],
  isCounted: (job) => `${job}.finished_at is not null and ${job}.kept_as <> 'job'`,
  // A job counts once under its action's name, and once under the empty name, which stands for all actions.
  keysOf: (job) =>
    [`${job}.action_name`, "''"].map((actionName) => [
      `${job}.org_id`,
      actionName,
      `${job}.finished_at / 3600000`,
      `case when ${job}.state = 'failed' then ${job}.outcome else ${job}.state end`,
      `coalesce(' ' || ${job}.private_to || ' ' || ${job}.caller_id || ' ' || coalesce(${job}.driver_id, '') || ' ', '')`,
    ]),
};

const REQUEST_COUNTS: Counts = {
  table: "request_counts",
  source: "inbox_requests",
  keyColumns: ["org_id", "action_name", "status", "private_to"],
  isCounted: () => "true",
  keysOf: (request) => [
    [`${request}.org_id`, `${request}.action_name`, `${request}.status`, `coalesce(${request}.private_to, '')`],
  ],
};

/** An update changes no count if it leaves this the same. */
function placeOf({ isCounted, keysOf }: Counts, row: string): string {
  return `(${isCounted(row)}, ${keysOf(row)[0]})`;
}

function summed({ keyColumns }: Counts, rows: string): string {
  return `select ${keyColumns}, sum(total), min(first_id) from ${rows} group by ${keyColumns} having sum(total) <> 0`;
}

/** No row that is counted under a key has an id below that key's `first_id`. */
function createCounts(counts: Counts): string {
  const { table, source, keyColumns, isCounted, keysOf } = counts;
  const columns = keyColumns.map((name) => `${name} ${name === "hour" ? "bigint" : "text"} not null`);
  const selects = keysOf(source).map((key) => {
    const values = key.map((value, index) => `${value} as ${keyColumns[index]}`);
    return `select ${values.join(", ")}, 1 as total, id as first_id from ${source} where ${isCounted(source)}`;
  });
  return `
  create table ${table} (${columns.join(", ")}, total bigint not null, first_id text not null);
  insert into ${table} ${summed(counts, `(${selects.join(" union all ")}) counted`)};`;
}

function sqliteCounts(counts: Counts): string {
  const { table, source, keyColumns, isCounted, keysOf } = counts;
  const additions = keysOf("new").map(
    (key) => `insert into ${table} values (${key}, 1, new.id)
      on conflict (${keyColumns}) do update set total = total + 1, first_id = min(first_id, new.id);`,
  );
  const removals = keysOf("old").map(
    (key) => `update ${table} set total = total - 1 where (${keyColumns}) = (${key});
      delete from ${table} where (${keyColumns}) = (${key}) and total = 0;`,
  );
  const add = `begin ${additions.join(" ")} end`;
  const remove = `begin ${removals.join(" ")} end`;
  const hasMoved = `${placeOf(counts, "old")} is not ${placeOf(counts, "new")}`;
  return `${createCounts(counts)}
  create unique index ${table}_by_key on ${table} (${keyColumns});
  create trigger ${table}_insert after insert on ${source} when ${isCounted("new")} ${add};
  create trigger ${table}_delete after delete on ${source} when ${isCounted("old")} ${remove};
  create trigger ${table}_move_in after update on ${source} when ${isCounted("new")} and ${hasMoved} ${add};
  create trigger ${table}_move_out after update on ${source} when ${isCounted("old")} and ${hasMoved} ${remove};`;
}

/** Unmerged rows come and go too fast for the planner's statistics, which could make a merge read the whole table. */
const BY_INDEX_ONLY = "set enable_seqscan = off set enable_hashjoin = off set enable_mergejoin = off set jit = off";

/**
 * A key can have several rows, whose sum is its count. A change only adds a row, so calls never wait for each other's
 * commits. The procedure, which `merge-counts.ts` calls, merges each key's rows into one.
 */
function postgresCounts(counts: Counts): string {
  const { table, source, keyColumns, isCounted, keysOf } = counts;
  const add = (row: string, total: number): string =>
    `insert into ${table} values ${keysOf(row).map((key) => `(${key}, ${total}, ${row}.id, false)`)}`;
  const hasStayed = `${placeOf(counts, "old")} is not distinct from ${placeOf(counts, "new")}`;
  return `${createCounts(counts)}
  alter table ${table} add column is_merged boolean not null default true, replica identity full;
  create index ${table}_by_key on ${table} (${keyColumns});
  create index ${table}_unmerged on ${table} (is_merged) where not is_merged;
  create function ${table}_change() returns trigger language plpgsql as $$
  begin
    if tg_op <> 'INSERT' and ${isCounted("old")} then
      if tg_op = 'UPDATE' and ${hasStayed} then return null; end if;
      ${add("old", -1)};
    end if;
    if tg_op <> 'DELETE' and ${isCounted("new")} then ${add("new", 1)}; end if;
    return null;
  end $$;
  create trigger ${table}_change after insert or update or delete on ${source}
    for each row execute function ${table}_change();
  create procedure ${table}_merge() language sql ${BY_INDEX_ONLY} as $$
    select pg_advisory_xact_lock(hashtext('foyer ${table}'));
    with changed as materialized (select ${keyColumns} from ${table} where not is_merged limit 50000),
      taken as (delete from ${table} where (${keyColumns}) in (select * from changed) returning *)
    insert into ${table} ${summed(counts, "taken")};
  $$;`;
}

/** `jobs/lists.ts` says how lists use this. */
const SHELF = "(kept_as || ' ' || case when state = 'failed' then outcome else state end)";

// Where two indexes look equally good, SQLite takes the later, so the more selective come last.
const SHARED = `
  alter table actions add column version integer not null default 0;
  alter table jobs add column input_hash text;

  drop index jobs_by_org;
  drop index jobs_result_owed;
  drop index jobs_unrecorded;
  create index jobs_custom on jobs (org_id, ${SHELF}, id) where state <> 'running' and action_id is not null;
  create index jobs_platform on jobs (org_id, ${SHELF}, id) where state <> 'running' and action_id is null;
  create index jobs_by_secret on jobs (org_id, secret_version, ${SHELF}, id) where state <> 'running' and secret_version is not null;
  create index jobs_by_caller on jobs (org_id, caller_id, ${SHELF}, id) where state <> 'running';
  create index jobs_by_driver on jobs (org_id, driver_id, ${SHELF}, id) where state <> 'running' and driver_id is not null;
  create index jobs_by_action_name on jobs (org_id, action_name, ${SHELF}, id) where state <> 'running';
  create index jobs_by_action_id on jobs (org_id, action_id, ${SHELF}, id) where state <> 'running' and action_id is not null;
  create index jobs_by_correlation on jobs (org_id, correlation_id, ${SHELF}, id) where state <> 'running' and correlation_id is not null;
  create index jobs_queued on jobs (kind, org_id, action_name, id, run_at) where state = 'queued';
  create index jobs_unsettled on jobs (caller_id, action_name, input_hash)
    where finished_at is null or outcome = 'unknown' or result_owed = 1;
  create index jobs_unrecorded on jobs (session_id) where turn_id is not null and recorded_context is null and finished_at is not null;

  create index inbox_by_action on inbox_requests (org_id, action_name, status, id);
  create table request_dates (
    request_id text not null references inbox_requests on delete cascade, date text not null, primary key (date, request_id)
  );
  create index request_dates_by_request on request_dates (request_id);

  create index interactions_by_kind on interactions (org_id, kind, id);
  create index interactions_by_creator on interactions (org_id, created_by, id);
  create index interactions_by_driver on interactions (org_id, driver_id, id) where driver_id is not null;
  create index interactions_by_status on interactions (org_id, status, id);
  create index interactions_by_session on interactions (org_id, session_id, id) where session_id is not null;
  create index interactions_by_job on interactions (org_id, job_id) where job_id is not null;
  create table interaction_targets (
    interaction_id text not null references interactions on delete cascade, target_id text not null,
    primary key (target_id, interaction_id)
  );
  create index interaction_targets_by_interaction on interaction_targets (interaction_id);

  create index sessions_by_creator on sessions (org_id, created_by, id);
  create index sessions_by_agent on sessions (org_id, agent_id, id);
  create index turns_by_expiry on turns (expires_at) where status = 'running';
  create index api_keys_by_org on api_keys (org_id, id);
  create index api_keys_by_principal on api_keys (org_id, principal_id, id);
  create index principals_by_kind on principals (org_id, kind, id);
  create index role_assignments_by_role on role_assignments (role_id);
`;

/** Fills a table from the rows of `source`, and from each that is inserted later. `select` gives the rows for one. */
function sqliteDerived(table: string, source: string, select: (row: string, from: string) => string): string {
  return `
  insert into ${table} ${select(source, `${source},`)};
  create trigger ${table}_insert after insert on ${source} begin insert into ${table} ${select("new", "")}; end;`;
}

function postgresDerived(table: string, source: string, select: (rows: string) => string): string {
  return `
  insert into ${table} ${select(source)};
  create function ${table}_insert() returns trigger language plpgsql as $$
  begin insert into ${table} ${select("added")}; return null; end $$;
  create trigger ${table}_insert after insert on ${source} referencing new table as added
    for each statement execute function ${table}_insert();`;
}

const DATE = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]";

export const LIST_MIGRATION = {
  sqlite: [
    SHARED,
    sqliteCounts(INVOCATION_COUNTS),
    sqliteCounts(REQUEST_COUNTS),
    sqliteDerived(
      "request_dates",
      "inbox_requests",
      (request, from) => `select distinct ${request}.id, substr(field.value, 1, 10)
        from ${from} json_each(${request}.input) field where field.value glob '${DATE}*'`,
    ),
    sqliteDerived(
      "interaction_targets",
      "interactions",
      (interaction, from) => `select distinct ${interaction}.id, target.value
        from ${from} json_each('["' || replace(trim(${interaction}.targets), ' ', '","') || '"]') target`,
    ),
  ].join(""),
  postgres: [
    SHARED,
    postgresCounts(INVOCATION_COUNTS),
    postgresCounts(REQUEST_COUNTS),
    // Its JSON functions refuse an escaped NUL, which an input may hold.
    postgresDerived(
      "request_dates",
      "inbox_requests",
      (requests) => `select distinct id, dates[1] from ${requests}, regexp_matches(input, '":"(${DATE})', 'g') dates`,
    ),
    postgresDerived(
      "interaction_targets",
      "interactions",
      (interactions) =>
        `select distinct id, target from ${interactions}, unnest(string_to_array(trim(targets), ' ')) target`,
    ),
  ].join(""),
};
