// ZIP files without compression, which is how the service writes them and all that pictures need.

const LOCAL = 0x04034b50, CENTRAL = 0x02014b50, END = 0x06054b50, UTF8_NAMES = 0x800;
const CRC_STEPS = Uint32Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit++) value = value & 1 ? 0xedb88320 ^ (value >>> 1) : value >>> 1;
  return value;
});

function crc32(bytes) {
  let crc = -1;
  for (let at = 0; at < bytes.length; at++) crc = CRC_STEPS[(crc ^ bytes[at]) & 255] ^ (crc >>> 8);
  return ~crc;
}

// Little-endian fields of 16 bits. `long` splits one of 32.
const packed = (...fields) => Uint8Array.from(fields.flat().flatMap((field) => [field & 255, field >>> 8]));
const long = (value) => [value & 0xffff, value >>> 16];

// From a list of [name, blob].
export async function zip(files) {
  const now = new Date(), body = [], directory = [];
  const time = (now.getHours() << 11) | (now.getMinutes() << 5);
  const day = ((now.getFullYear() - 1980) << 9) | ((now.getMonth() + 1) << 5) | now.getDate();
  let offset = 0;
  for (const [text, blob] of files) {
    const name = new TextEncoder().encode(text), crc = crc32(new Uint8Array(await blob.arrayBuffer()));
    const shared = [20, UTF8_NAMES, 0, time, day, ...long(crc), ...long(blob.size), ...long(blob.size), name.length, 0];
    body.push(packed(long(LOCAL), shared), name, blob);
    directory.push(packed(long(CENTRAL), 20, shared, 0, 0, 0, long(0), long(offset)), name);
    offset += 30 + name.length + blob.size;
  }
  if (offset >= 2 ** 32 || files.length >= 2 ** 16) throw new Error("The results are too large for one ZIP file; use the command.");
  const end = packed(long(END), 0, 0, files.length, files.length, long(new Blob(directory).size), long(offset), 0);
  return new Blob([...body, ...directory, end], { type: "application/zip" });
}

export async function unzip(blob) {
  const view = new DataView(await blob.arrayBuffer()), files = [];
  for (let at = 0; view.getUint32(at, true) === LOCAL;) {
    const nameEnd = at + 30 + view.getUint16(at + 26, true), start = nameEnd + view.getUint16(at + 28, true);
    const name = new TextDecoder().decode(view.buffer.slice(at + 30, nameEnd));
    at = start + view.getUint32(at + 18, true);
    files.push([name, blob.slice(start, at)]);
  }
  return files;
}
