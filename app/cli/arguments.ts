// The first `--` divides the command line: mcpscope's own arguments, then a stdio server's command.
const words = process.argv.slice(2);
const divider = words.indexOf("--");

export function ownArguments(): string[] {
  return divider === -1 ? words : words.slice(0, divider);
}

export function trailingCommand(): string[] {
  return divider === -1 ? [] : words.slice(divider + 1);
}
