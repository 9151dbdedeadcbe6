import type { Size } from "../site/assets.ts";

/** Reads the size of an MP4 or QuickTime video from the first track header that has one. */
function mp4Size(bytes: Buffer): Size | undefined {
  for (let at = 0; at + 8 <= bytes.length; ) {
    const declared = bytes.readUInt32BE(at);
    const type = bytes.toString("latin1", at + 4, at + 8);
    const length = declared === 1 ? Number(bytes.readBigUInt64BE(at + 8)) : declared;
    if (type === "tkhd") {
      const end = at + length;
      const width = bytes.readUInt16BE(end - 8);
      const height = bytes.readUInt16BE(end - 4);
      // A phone stores upright video on its side, with a matrix that turns it.
      const turned = bytes.readInt32BE(end - 44) === 0 && bytes.readInt32BE(end - 40) !== 0;
      if (width && height) return turned ? { width: height, height: width } : { width, height };
    }
    at += type === "moov" || type === "trak" ? 8 : Math.max(length, 8);
  }
  return undefined;
}

/** The ids of the WebM elements that lead to a video's size. */
const EBML = { segment: 0x18538067, tracks: 0x1654ae6b, track: 0xae, video: 0xe0, width: 0xb0, height: 0xba };

function webmSize(bytes: Buffer): Size | undefined {
  const lengthAt = (at: number): number => Math.clz32(bytes.readUInt8(at)) - 23;
  let width = 0;
  let height = 0;
  for (let at = 0; at < bytes.length && !(width && height); ) {
    const id = bytes.readUIntBE(at, lengthAt(at));
    at += lengthAt(at);
    const [first = 0, ...rest] = bytes.subarray(at, at + lengthAt(at));
    const size = rest.reduce((sum, byte) => sum * 256 + byte, first & (0x7f >> rest.length));
    at += 1 + rest.length;
    if (id === EBML.width) width = bytes.readUIntBE(at, size);
    if (id === EBML.height) height = bytes.readUIntBE(at, size);
    if (![EBML.segment, EBML.tracks, EBML.track, EBML.video].includes(id)) at += size;
  }
  return width && height ? { width, height } : undefined;
}

/** Throws a RangeError on a file that is cut short. */
export function videoSize(bytes: Buffer, format: string): Size | undefined {
  return format === "webm" ? webmSize(bytes) : mp4Size(bytes);
}
