/** The messages that nodes send each other through the database. */
export const ANNOUNCEMENTS = {
  /** A job was queued. */
  work: "work",
  /** A request in the inbox has an email to be sent. */
  email: "email",
  /** A key, a role or a job changed in a way that open worker sockets must notice. */
  recheck: "recheck",
  finished: (jobId: string): string => `finished ${jobId}`,
};
