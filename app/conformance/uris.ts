const EXPRESSION = /\{([+#./;?&]?)([^{}]*)\}/g;
const VARIABLE = /^(?:\w|%[0-9A-Fa-f]{2})(?:\.?(?:\w|%[0-9A-Fa-f]{2}))*(?:\*|:[1-9]\d{0,3})?$/;
const SCHEME = /^[A-Za-z][A-Za-z0-9+.-]*:/;
const FORBIDDEN = /[\0- "<>\\^`{|}\x7f]|%(?![0-9A-Fa-f]{2})/;

/** Why a text is not a URI by RFC 3986, if it isn't. Letters beyond ASCII are let through, as in an IRI. */
export function uriProblem(uri: string): string | undefined {
  if (!SCHEME.test(uri)) return "has no scheme";
  const found = FORBIDDEN.exec(uri)?.[0];
  return found && `holds ${JSON.stringify(found)}, which must be percent-encoded`;
}

/** Why a text is not a template by RFC 6570, if it isn't. */
export function templateProblem(template: string): string | undefined {
  const specs = [...template.matchAll(EXPRESSION)].flatMap(([, , list = ""]) => list.split(","));
  const bad = specs.find((spec) => !VARIABLE.test(spec));
  if (bad !== undefined) return `has the variable ${JSON.stringify(bad)}, which RFC 6570 doesn't allow`;
  const found = FORBIDDEN.exec(template.replace(EXPRESSION, ""))?.[0];
  return found && `holds a stray ${JSON.stringify(found)}`;
}
