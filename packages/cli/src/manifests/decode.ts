import { UserError } from "@skerry/kube";

const SAVE_AS_UTF8 = "Check that it is a YAML or JSON file, and save it as UTF-8.";
// oxlint-disable-next-line no-control-regex -- Finding them is the point.
const CONTROL = /[\0-\x08\v\f\x0e-\x1f]/;
/** Where a file began, before several were joined into one. */
const BYTE_ORDER_MARK = /^\ufeff+|(?<=\})\ufeff(?=\{)/gm;

/** A file's text, with `\n` for every line break and without byte-order marks. */
export function decode(file: string, bytes: Uint8Array): string {
  const encoding = encodingOf(bytes);
  const text = new TextDecoder(encoding).decode(bytes).replaceAll(/\r\n?/g, "\n");
  const at = (offset: number) => `${file}:${text.slice(0, offset).split("\n").length}`;

  const control = text.search(CONTROL);
  if (control >= 0) {
    const code = text.charCodeAt(control).toString(16).padStart(2, "0");
    throw new UserError(`${at(control)}: not text: it has the control character 0x${code}`, SAVE_AS_UTF8);
  }
  try {
    new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new UserError(`${at(text.indexOf("\ufffd"))}: not valid ${encoding.toUpperCase()}`, SAVE_AS_UTF8);
  }
  return text.replaceAll(BYTE_ORDER_MARK, "");
}

/** Without a mark, YAML's own rule holds: the first character is ASCII, so its zero byte shows the order. */
function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || first === 0) return "utf-16be";
  return "utf-8";
}
