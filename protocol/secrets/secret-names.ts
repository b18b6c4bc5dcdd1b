// Whether a value is a secret, going by its name and its look together.

/** A setting is a header, a variable, an option or a parameter of an address. A message holds anyone's data. */
export type Place = "setting" | "message";

/** Every telling name has one of these in it. */
export const NAME_STEMS = /pass|pw|secret|key|token|auth|cookie|cred|sig|assert|verif|pat(?!h)|jwt|bearer/i;
const SURE =
  /(password|passwd|passphrase|secret|(api|secret|private|access|signing|encryption|master|license|account|subscription)key|(access|refresh|id|auth|api|bearer|subject|session|bot|security)token|clientassertion|codeverifier|^(proxy)?authorization|^(set)?cookie)$/;
const SURE_PLURAL = /(password|(api|secret|access)key|(access|auth|api|bearer)token)s$/;
const SURE_LAST_WORD_OF_SETTING = /^(\w*token|pwd|pass|pat|jwt|bearer|assertion)$/;
const DOUBTFUL_LAST_WORD =
  /^(\w*token|\w*secret|\w*password|(api|access)?key|pwd|pass|pw|pat|jwt|auth|authorization|bearer|cookie|cred|credential|signature|sig|assertion|verifier)s?$/;
const SECRET_WORD = /^(secret|password|passwd|passphrase)$/;
/** Names that end like a secret's and hold none. */
const HARMLESS =
  /^(accesscontrol|secwebsocket)|(sort|order|group|cache|partition|primary|foreign|public|idempotency|project|issue|object|row|range|hash|index|routing)keys?$|(progress|page|next|continuation|sync|cursor|pagination|max|eos|bos|pad|stop)tokens?$/;
/** As in PASSWORD_FILE, which says something about a secret. */
const ABOUT_A_SECRET = /^(file|path|dir|url|uri|name|arn|type|length|policy|field|header|env|var|method|stdin)$/;

/** What people write where a secret would go. */
const STAND_IN =
  /^(REDACTED-\d+|.{0,200}\$\{[^}]{1,200}\}.*|\$[A-Z_]+|\{\{.*\}\}|\{[a-z_?&+]+\}|<[\w -]+>|[*•.…]+|x{3,}|your[_-][a-z_-]{0,40}(key|token|secret|password)([_-](here|\d{1,3}))?|true|false|null|undefined|none)?$/is;
const PATH = /^(~|\.{1,2}|[A-Za-z]:)?([\\/]+([\w.@ -]{1,16}|[a-z._-]{1,64}))+[\\/]?$/;
const FILE_NAME = /^[\w./-]+\.(pem|key|json|txt|crt|p12|csv|pdf|png|jpg|zip|parquet|ya?ml)$/;
const WORD = "(?:[A-Z]?[a-z]{1,14}|[A-Z]{1,14})";
const PLAIN = new RegExp(`^(?:[\\d.-]+|${WORD}(?:[ -]${WORD}|(?:[_.]${WORD}|[A-Z][a-z]{2,14}){0,4}))$`);
export const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** A number, a word or two, or an identifier such as `created_at`. */
export function isPlain(value: string): boolean {
  return value.length <= 80 && PLAIN.test(value);
}

/** Long, and with letters and digits mixed, as only a machine would write it. */
export function isOpaque(value: string): boolean {
  return value.length >= 16 && /^(?!0x)[\w.~+/=%-]+$/.test(value) && /\d[a-z]/i.test(value) && !isPath(value);
}

function isPath(value: string): boolean {
  return value.length <= 1024 && (PATH.test(value) || FILE_NAME.test(value));
}

function wordsOf(name: string): string[] {
  const words = name.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase();
  return words.split(/[^a-z0-9]+/).filter((word) => /\D/.test(word));
}

/** "sure" if the name alone makes a secret of its value, and "doubtful" if the value must look like one too. */
function weigh(name: string, place: Place): "sure" | "doubtful" | undefined {
  if (name.length > 100 || !NAME_STEMS.test(name)) return undefined;
  const words = wordsOf(name);
  const [whole, last = ""] = [words.join(""), words.at(-1)];
  if (HARMLESS.test(whole) || ABOUT_A_SECRET.test(last)) return undefined;
  if (SURE.test(whole) || whole === "pwd") return "sure";
  if (place === "setting" && (SURE_LAST_WORD_OF_SETTING.test(last) || SURE_PLURAL.test(whole))) return "sure";
  return DOUBTFUL_LAST_WORD.test(last) || words.some((word) => SECRET_WORD.test(word)) ? "doubtful" : undefined;
}

/** Whether a header, a parameter, an option or a variable of this name may hold a secret. */
export function isSecretName(name: string): boolean {
  return !/^(old)?pwd$/i.test(name) && weigh(name, "setting") !== undefined;
}

/** People put a placeholder where they don't want to write a value down, so an opaque one is a secret by any name. */
export function isSecretFilling(name: string, value: string): boolean {
  return (
    isOpaque(value) && !/^(id|dir|folder|path|root|host|url|name|basename|version)$/.test(wordsOf(name).at(-1) ?? "")
  );
}

export function isTellingName(name: string): boolean {
  return weigh(name, "message") !== undefined;
}

/** A variable is a setting, wherever it is quoted. */
function placeOf(name: string, place: Place): Place {
  return /^[A-Z0-9]+_[A-Z0-9_]+$/.test(name) ? "setting" : place;
}

export function isStandIn(value: string): boolean {
  return STAND_IN.test(value);
}

export function isSecret(name: string, value: string, foundIn: Place): boolean {
  if (!NAME_STEMS.test(name)) return false;
  const place = placeOf(name, foundIn);
  const weight = weigh(name, place);
  if (weight === undefined || isStandIn(value)) return false;
  if (/^(old)?pwd$/i.test(name)) return !/^([\\/]|[A-Z]:\\)/.test(value);
  // As in `"authorization": "required"`. The real thing has a scheme and a token, or a name and a value.
  if (place === "message" && /^(authorization|cookie)$/i.test(name) && isPlain(value))
    return /^(bearer|basic|token) /i.test(value);
  if (weight === "sure") return !(isPath(value) && /[\\/].*[\\/.]/.test(value));
  if (place === "setting") return !isPlain(value) && !isPath(value) && !/^https?:\/\//.test(value);
  // In data, a `key` names a record, and a `signature` is there to be read.
  return !/(^keys?|signatures?)$/i.test(name) && isOpaque(value) && !(/keys?$/i.test(name) && UUID.test(value));
}
