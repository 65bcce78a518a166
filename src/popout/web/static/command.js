// The shell command that gives the same result as a request.

const quoted = (word) => (/^[\w.,:/%=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
const path = (name) => (name.startsWith("-") ? `./${name}` : name);

function flag([option, value]) {
  const name = option.replaceAll("_", "-");
  if (typeof value === "boolean") return [value ? `--${name}` : `--no-${name}`];
  return [`--${name}`, value instanceof File ? path(value.name) : String(value)];
}

export function command(action, input, output, options) {
  return ["popout", action, path(input), "-o", path(output), ...options.flatMap(flag)].map(quoted).join(" ");
}
