// A browser draws these characters as nothing, or lets them reorder the text around them, so code
// could look like other code. Tabs and line ends, CRLF among them, are harmless.
const unseen = /(?![\t\n]|\r\n)[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

// Writes such characters out, in the same form as the command line and the console.
export function visible(text: string) {
  return text.replace(unseen, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`;
  });
}

// Applies `visible` to every string in a value that was parsed from JSON, in place.
export function allVisible<Value>(value: Value): Value {
  if (typeof value === "string") return visible(value) as Value;
  if (typeof value === "object" && value !== null) {
    for (const key in value) value[key] = allVisible(value[key]);
  }
  return value;
}
