// These convert between rows and the API's values. JSON is stored as text, which keeps its key order, and times as milliseconds.

export function toJson(value: unknown): string | null | undefined {
  return value === undefined || value === null ? value : JSON.stringify(value);
}

export function fromJson<T>(text: string | null): T | undefined {
  return text === null ? undefined : JSON.parse(text);
}

export function isoTime(milliseconds: number): string;
export function isoTime(milliseconds: number | null): string | undefined;
export function isoTime(milliseconds: number | null): string | undefined {
  return milliseconds === null ? undefined : new Date(milliseconds).toISOString();
}

export interface Timestamps {
  readonly created_at: number;
  readonly updated_at: number;
}

export function isoTimesOf(timestamps: Timestamps): { created_at: string; updated_at: string } {
  return { created_at: isoTime(timestamps.created_at), updated_at: isoTime(timestamps.updated_at) };
}
