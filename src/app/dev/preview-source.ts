import { readFile } from "node:fs/promises";
import { describeProblem, Failure } from "../../core/problem.ts";
import { shorten } from "../../core/text.ts";
import type { Previewer } from "../../publisher/incremental/preview.ts";
import { decodeFile, type FileSource, type SiteFile, type SiteFiles } from "../../reader/source.ts";

const ACTION_CHECK_MS = 1000;

/** Lets the reader answer from the preview that the browser sees. */
export class PreviewSource implements FileSource {
  readonly location: string;
  readonly #previewer: Previewer;

  constructor(location: string, previewer: Previewer) {
    this.location = location;
    this.#previewer = previewer;
  }

  async use<T>(answer: (files: SiteFiles) => Promise<T>): Promise<T> {
    const { files, errors } = await this.#previewer.current();
    if (!files) throw new Failure(errors);
    const read = async (path: string): Promise<SiteFile | undefined> => {
      const file = files.get(path);
      return file && "copyOf" in file ? decodeFile(await readFile(file.copyOf), path) : file;
    };
    const notes = errors.slice(0, 3).map((problem) => shorten(`Left out as broken: ${describeProblem(problem)}`, 400));
    return answer({
      notes,
      read,
      readAfresh: read,
      readOnHost: read,
      adviceOnMissing: async () => "Check the config.",
    });
  }

  watchActions(listener: () => void): () => void {
    const timer = setInterval(listener, ACTION_CHECK_MS).unref();
    return () => clearInterval(timer);
  }

  async close(): Promise<void> {}
}
