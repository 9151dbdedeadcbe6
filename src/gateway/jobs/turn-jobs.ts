import type { Queries } from "../store/database.ts";
import { matching, sql } from "../store/sql.ts";
import type { JobRow } from "./job.ts";

// A job that an agent made in a turn is "recorded" once its result has been written into the session's transcript.

export function finishedUnrecordedJobs(queries: Queries, sessionId: string | undefined): Promise<JobRow[]> {
  const isDue = sql`turn_id is not null and recorded_context is null and finished_at is not null`;
  return queries.query(
    sql`select * from jobs where ${matching({ session_id: sessionId }, isDue)} order by finished_at limit 200`,
  );
}

export async function markRecorded(transaction: Queries, id: string, recordedContext: object): Promise<void> {
  await transaction.query(
    sql`update jobs set recorded_context = ${JSON.stringify(recordedContext)}, returned_context = null where id = ${id}`,
  );
}
