// Chosen files as one tar. A Blob only points at them, so nothing is read into memory.

const BLOCK = 512;
const encode = (text) => new TextEncoder().encode(text);
const octal = (value, digits) => value.toString(8).padStart(digits, "0");

function member(type, content) {
  const header = new Uint8Array(BLOCK);
  const fields = {
    0: "file",
    100: "0000644",
    124: octal(content.size, 11),
    148: " ".repeat(8),
    156: type,
    257: "ustar\u000000",
  };
  for (const [offset, text] of Object.entries(fields)) header.set(encode(text), Number(offset));
  header.set(
    encode(
      `${octal(
        header.reduce((sum, byte) => sum + byte, 0),
        6,
      )}\0`,
    ),
    148,
  );
  return [header, content, new Uint8Array((BLOCK - (content.size % BLOCK)) % BLOCK)];
}

/** A PAX record, which holds a name of any length and alphabet. It starts with its own length. */
function pathRecord(name) {
  const rest = encode(` path=${name}\n`);
  const digits = String(rest.length + String(rest.length).length).length;
  return new Blob([String(rest.length + digits), rest]);
}

export function tarOf(files) {
  const members = files.flatMap((file) => [
    ...member("x", pathRecord(file.webkitRelativePath || file.name)),
    ...member("0", file),
  ]);
  return new Blob([...members, new Uint8Array(2 * BLOCK)]);
}
