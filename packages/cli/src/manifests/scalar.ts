/** An integer that a number would round is held as `parseJson` holds it. */
export type Scalar = string | number | boolean | null | { readonly $int64: string };

const NULL = /^(|~|null|Null|NULL)$/;
const TRUE = /^(y|Y|yes|Yes|YES|on|On|ON|true|True|TRUE)$/;
const FALSE = /^(n|N|no|No|NO|off|Off|OFF|false|False|FALSE)$/;
const NOT_FINITE = /^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/;
const INTEGER = /^([-+]?)(0x[\da-f]+|0o?[0-7]+|0b[01]+|0|[1-9]\d*)$/i;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;
/** A 64-bit integer in binary, with its sign and prefix. */
const LONGEST_INTEGER = 67;

/**
 * What kubectl makes of a scalar without quotes. That is YAML 1.1 without timestamps and base 60, and with
 * the floats of 1.2 such as `1e3`, so no stock schema fits. NaN stands for all that JSON cannot hold.
 */
export function resolvePlain(text: string): Scalar {
  if (NULL.test(text)) return null;
  if (TRUE.test(text)) return true;
  if (FALSE.test(text)) return false;
  if (NOT_FINITE.test(text)) return Number.NaN;
  if (!/^[-+.\d]/.test(text)) return text;

  const bare = text.replaceAll("_", "");
  const float = FLOAT.test(bare) ? Number(bare) : Number.NaN;
  return integerOf(bare) ?? (Number.isFinite(float) ? float : text);
}

function integerOf(text: string): Scalar | undefined {
  const [, sign, digits] = (text.length <= LONGEST_INTEGER && INTEGER.exec(text)) || [];
  if (digits === undefined) return undefined;
  const integer = BigInt(digits.replace(/^0(?=\d)/, "0o")) * (sign === "-" ? -1n : 1n);
  return Number.isSafeInteger(Number(integer)) ? Number(integer) : { $int64: String(integer) };
}
