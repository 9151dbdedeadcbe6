import { crc32, deflateSync } from "node:zlib";

const u32 = (...values) => Buffer.from(new Uint32Array(values).buffer).swap32();

export function png(width, height) {
  const chunk = (type, data) => {
    const body = Buffer.concat([Buffer.from(type), data]);
    return Buffer.concat([u32(data.length), body, u32(crc32(body))]);
  };
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", Buffer.concat([u32(width, height), Buffer.from([8, 0, 0, 0, 0])])),
    chunk("IDAT", deflateSync(Buffer.alloc((width + 1) * height))),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

/** The boxes of an MP4 with a sound track, then a picture track. It has no frames. */
export function mp4(width, height, { turned = false } = {}) {
  const box = (type, ...parts) => Buffer.concat([u32(8 + Buffer.concat(parts).length), Buffer.from(type), ...parts]);
  const matrix = turned
    ? u32(0, 0x10000, 0, -0x10000, 0, 0, 0, 0, 0x40000000)
    : u32(0x10000, 0, 0, 0, 0x10000, 0, 0, 0, 0x40000000);
  const track = (w, h) => box("trak", box("tkhd", Buffer.alloc(40), matrix, u32(w << 16, h << 16)));
  return Buffer.concat([
    box("ftyp", Buffer.from("isom")),
    box("mdat", Buffer.alloc(20)),
    box("moov", track(0, 0), track(width, height)),
  ]);
}

/** The head of a WebM whose segment has no stated length, as a browser records it. */
export function webm(width, height) {
  const element = (id, ...parts) =>
    Buffer.concat([Buffer.from(id, "hex"), Buffer.from([0x80 | Buffer.concat(parts).length]), ...parts]);
  const video = element("e0", element("b0", u32(width)), element("ba", u32(height)));
  return Buffer.concat([
    element("1a45dfa3"),
    Buffer.from("1853806701ffffffffffffff", "hex"),
    element("1654ae6b", element("ae", video)),
  ]);
}
