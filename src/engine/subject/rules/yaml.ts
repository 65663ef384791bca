/** Undefined if the text is not YAML. */
export async function parseYaml(text: string): Promise<unknown> {
  const { parseDocument } = await import("yaml");
  const document = parseDocument(text, { merge: true, uniqueKeys: false });
  if (document.errors.length + document.warnings.length > 0) return undefined;
  try {
    return document.toJS();
  } catch {
    // An alias that leads nowhere, or too many of them.
    return undefined;
  }
}
